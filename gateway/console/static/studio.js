// Studio's page. The server keeps the project; the conversation is kept here, and sent with each call.

import { Refusal, confirmed, element, refresh, request, t, toast } from "./api.js";

const MOST_SENT = 60; // the server has pinned the figures of older messages
const byId = (id) => document.getElementById(id);
const studio = byId("studio");
const key = `studio ${studio?.dataset.user} ${studio?.dataset.base}`;
const isSmall = matchMedia("(max-width: 1020px)");
let history = JSON.parse(localStorage.getItem(key) ?? "[]");
let running = null;

function showTab(name = document.body.dataset.tab) {
  document.body.dataset.tab = name;
  const current = name === "chat" && !isSmall.matches ? "plan" : name;
  for (const tab of document.querySelectorAll(".studio-tabs a")) tab.ariaCurrent = tab.hash === `#${current}` ? "page" : null;
}

function follow(change) {
  const log = byId("log");
  const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 60;
  change(log);
  if (wasAtEnd) log.scrollTop = log.scrollHeight;
}

function add(className, ...children) {
  const line = element("p", { className }, ...children);
  follow((log) => log.append(line));
  return line;
}

const spinner = () => element("span", { className: "spinner" });
const explain = ({ code, detail, message }) => (detail === undefined ? message : t(code, { detail }));
const explainRefusal = (error) => explain({ ...error.details, message: error.message });
// The plan and the files have panes of their own.
const spoken = (text) => text.split(/```|^===/m)[0].replace(/(`+|^=+)$/m, "").trim();

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const found = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

/** Shows a stream as it comes, and gives its last event. */
async function watch(response, bubble) {
  let written = "";
  let step = null;
  for await (const [name, data] of eventsOf(response)) {
    if (name === "done") return data;
    if (name === "delta" && !step && spoken((written += data.text))) follow(() => (bubble.textContent = spoken(written)));
    if (name === "file") {
      if (data.status !== "written") step = add("studio-step", spinner(), element("code", {}, data.path));
      if (data.status !== "writing") step.firstChild.replaceWith(data.status === "written" ? "✓" : "✕");
    }
    if (name === "check" && !data.ok) {
      const lines = data.problems.map((problem) => `• ${problem.path}: ${explain(problem)}`);
      step = add("note warn", [t("check_failed"), ...lines].join("\n"));
    }
  }
  throw new TypeError("The stream ended early.");
}

async function send(kind) {
  const box = byId("words");
  const typed = box.value.trim();
  if (running || (!typed && kind !== "generate")) return;
  const messages = [...history, { role: "user", content: typed || t("build_it") }].slice(-MOST_SENT);
  box.value = "";
  byId("log").scrollTop = byId("log").scrollHeight;
  add("studio-said user", messages.at(-1).content);
  const bubble = add("studio-said assistant", spinner());
  running = new AbortController();
  document.body.classList.add("studio-busy");
  let result = {};
  try {
    result = await watch(await request("POST", `${studio.dataset.base}/${kind}`, { messages }, { signal: running.signal }), bubble);
    if (!result.ok) add("note bad", result.error ? explain(result.error) : t("gave_up"));
  } catch (error) {
    add("note bad", error instanceof Refusal ? explainRefusal(error) : t(error.name === "AbortError" ? "stopped" : "cut"));
  }
  if (result.ok) {
    const said = result.text || t("finished");
    follow(() => (bubble.textContent = said));
    localStorage.setItem(key, JSON.stringify((history = [...messages, { role: "assistant", content: said }])));
    if (kind !== "chat") add("note good", t(result.changed.length ? "built" : "unchanged"));
    if (!isSmall.matches && (kind !== "chat" || result.spec)) showTab(kind === "chat" ? "plan" : "preview");
  } else box.value ||= typed;
  if (!bubble.textContent) bubble.remove();
  for (const left of byId("log").querySelectorAll(".spinner")) left.replaceWith("✕");
  await refresh().catch((error) => toast(error.message, "bad"));
  running = null;
  document.body.classList.remove("studio-busy");
}

if (studio) {
  for (const { role, content } of history) add(`studio-said ${role}`, content);
  showTab("chat");
  byId("log").scrollTop = byId("log").scrollHeight;
  isSmall.addEventListener("change", () => showTab());
  document.addEventListener("refreshed", () => showTab());
  studio.addEventListener("click", async (event) => {
    const control = event.target.closest(".studio-tabs a, #stop, #forget");
    if (!control) return;
    event.preventDefault();
    if (control.hash) showTab(control.hash.slice(1));
    else if (control.id === "stop") running?.abort();
    else if (await confirmed(control.dataset.confirmText)) {
      localStorage.removeItem(key);
      location.reload();
    }
  });
  studio.addEventListener("submit", (event) => {
    event.preventDefault();
    send(event.submitter.value);
  });
  studio.addEventListener("keydown", (event) => {
    const hasKeyboard = matchMedia("(pointer: fine)").matches;
    if (event.target.id !== "words" || event.key !== "Enter" || event.shiftKey || event.isComposing || !hasKeyboard) return;
    event.preventDefault();
    send(studio.querySelector("[data-default]").value);
  });
  studio.addEventListener("api:done", ({ target, detail }) => {
    if (target.id === "undo") toast(t(detail.kept.length ? "undone_but" : "undone", { count: detail.kept.length }), detail.kept.length ? "warn" : "good");
  });
  studio.addEventListener("api:refused", (event) => {
    event.preventDefault();
    toast(explainRefusal(event.detail), "bad");
    refresh().catch(() => {});
  });
}
