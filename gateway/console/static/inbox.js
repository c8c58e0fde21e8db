// Keeps the inbox live, and moves about in it without loading pages. The server draws everything.

import { api, load, refresh, signedOut, toast } from "./api.js";
import { restoreDraft } from "./inbox-composer.js";

const HIDDEN_POLL_MS = 20_000; // a hidden tab gives up its stream: browsers allow a site only six
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const thread = () => document.querySelector(".thread[data-path]");
const showOffline = (isOffline) => document.getElementById("offline")?.toggleAttribute("hidden", !isOffline);

let isStale = false;
let isUpdating = false;

/** One at a time; in a busy shop it rests between them, for longer when the server is slow. */
async function update() {
  isStale = true;
  if (isUpdating) return;
  isUpdating = true;
  for (let round = 0; isStale; round++) {
    isStale = false;
    const began = performance.now();
    try {
      await refresh();
      const isGone = !document.querySelector(".inbox"); // the open conversation was erased
      if (isGone) await go("/inbox", { replace: true });
      showOffline(false);
    } catch {
      showOffline(true);
      isStale = true;
      await sleep(2000);
    }
    if (round > 4) await sleep(4 * (performance.now() - began));
  }
  isUpdating = false;
}

let stream, timer;

function listen() {
  stream?.close();
  clearInterval(timer);
  if (document.hidden) return void (timer = setInterval(update, HIDDEN_POLL_MS));
  stream = new EventSource("/api/v1/inbox/stream");
  stream.addEventListener("change", update);
  stream.addEventListener("end", () => (stream.close(), signedOut()));
  stream.onerror = () => {
    stream.close();
    showOffline(true);
    timer = setInterval(() => (update(), listen()), 1500);
  };
}

let shownThread, lastRead, soon;

function settle() {
  clearTimeout(soon);
  if (document.querySelector("[data-soon]")) soon = setTimeout(update, 2000);
  const { path, seq, suggestion } = thread()?.dataset ?? {};
  if (path !== shownThread) {
    document.querySelector(".said.found")?.scrollIntoView({ block: "center" });
    shownThread = path;
  }
  restoreDraft();
  const reading = `${path} ${seq} ${suggestion}`;
  if (!path || document.hidden || reading === lastRead) return;
  lastRead = reading;
  api("POST", `${path}/read`, { through_seq: Number(seq) }).catch(() => (lastRead = null));
}

async function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  await refresh().catch((error) => toast(error.message, "bad"));
}

async function open(link) {
  await go(link.href);
  if (link.matches(".chat") && matchMedia("(pointer: fine)").matches) document.querySelector("#composer textarea")?.focus();
}

async function explain(link) {
  const dialog = document.getElementById("why");
  const page = await load(link.href);
  dialog.lastElementChild.replaceChildren(page.getElementById("reasons") ?? page.querySelector(".empty"));
  dialog.showModal();
}

function filter(form) {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  go(`${location.pathname}${chosen.size ? `?${chosen}` : ""}`, { replace: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".inbox a[href^='/inbox']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  (link.hasAttribute("data-why") ? explain : open)(link).catch((error) => toast(error.message, "bad"));
});

let searching;
document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "filters") return;
  clearTimeout(searching);
  searching = setTimeout(filter, target.type === "search" ? 250 : 0, target.form);
});
document.addEventListener("submit", (event) => event.target.id === "filters" && event.preventDefault());

document.addEventListener("keydown", (event) => {
  if (!event.altKey || event.ctrlKey || event.repeat || document.querySelector("dialog[open]")) return;
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const chats = [...document.querySelectorAll(".chat")];
  const target = step
    ? chats[chats.findIndex((chat) => chat.hasAttribute("aria-current")) + step]
    : document.querySelector(`[data-key="${event.shiftKey ? "shift" : ""}${digit}"]`);
  if (!target) return;
  event.preventDefault();
  target.scrollIntoView({ block: "nearest" });
  target.click();
});

document.addEventListener("refreshed", settle);
document.addEventListener("visibilitychange", listen);
addEventListener("popstate", update);
addEventListener("online", listen);
settle();
listen();

// Where the customer's panel slides in, a dialog opened from it puts it away; it comes back afterwards.
document.addEventListener("close", ({ target }) => {
  const slidesIn = document.getElementById("show-customer")?.offsetParent;
  if (slidesIn && target.matches("#facts, .of-customer")) document.querySelector(".customer").togglePopover(true);
}, true);
