// A trial conversation that is stored nowhere, and the reasons for each reply.

import { Refusal, api, element, sourceTitle, t, toast } from "./api.js";
import { teach } from "./teach.js";

const [playground, talk, form, why] = ["playground", "talk", "ask", "why"].map((id) => document.getElementById(id));
const labels = JSON.parse(playground.dataset.labels);
const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);
const quote = (text) => element("p", { className: "quote written" }, text);
let messages = [];

function explain(bubble, question, answer) {
  for (const other of talk.querySelectorAll("button")) other.ariaPressed = other === bubble;
  const isSent = answer.action === "reply";
  const source = ({ document_id, title, text }) =>
    element("div", { className: "stack tight" }, element("a", { href: `/knowledge/documents/${document_id}`, className: "small" }, sourceTitle(title)), quote(text));
  const parts = [
    element("p", { className: `note ${isSent ? "good" : "warn"}` }, isSent ? t("sent") : t("handed_over", { reason: labels[`reason_${answer.handoff_reason}`] })),
    element("div", { className: "row" }, badge(labels[`intent_${answer.intent}`] ?? answer.intent, "info"), badge(t("confidence", { percent: Math.round(answer.confidence * 100) }))),
    answer.flag && element("p", { className: "note bad" }, answer.flag),
    element("h3", {}, t(answer.sources.length ? "sources" : "no_sources")),
    ...answer.sources.map(source),
    ...(!isSent && answer.suggestions.length ? [element("h3", {}, t("suggestions")), ...answer.suggestions.map(quote)] : []),
    element("div", {}, element("button", { className: isSent ? "" : "primary", onclick: () => teach(question) }, t(isSent ? "teach_better" : "teach"))),
  ];
  why.replaceChildren(...parts.filter(Boolean));
}

function show(node) {
  talk.append(node);
  talk.scrollTop = talk.scrollHeight;
  return node;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const question = form.elements.text.value.trim();
  if (!question || form.ariaBusy) return;
  talk.querySelector(".empty")?.remove();
  const asked = show(element("p", { className: "bubble asked" }, question));
  const waiting = show(element("span", { className: "spinner" }));
  form.reset();
  form.ariaBusy = "true";
  try {
    const turn = [...messages, { role: "user", content: question }];
    const answer = await api("POST", `/assistants/${playground.dataset.assistant}/chat`, { messages: turn });
    messages = [...turn, { role: "assistant", content: answer.reply }];
    const bubble = show(element("button", { className: "bubble", onclick: () => explain(bubble, question, answer) }, answer.reply));
    explain(bubble, question, answer);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    asked.remove();
    form.elements.text.value ||= question;
    toast(error.message, "bad");
  } finally {
    waiting.remove();
    form.ariaBusy = null;
  }
});

document.getElementById("again").addEventListener("click", () => location.reload());
