// The checklist's own try-out, and moving on to the next step when one is done.

import { Refusal, api, element, refresh, sourceTitle, t, toast } from "./api.js";

const messages = [];

async function ask(form) {
  const { question } = form.elements;
  const trial = document.getElementById("trial");
  const asked = { role: "user", content: question.value };
  const answer = await api("POST", `${form.dataset.assistant}/chat`, { messages: [...messages, asked] });
  messages.push(asked, { role: "assistant", content: answer.reply });
  const titles = [...new Set(answer.sources.map((source) => sourceTitle(source.title)))].join(", ");
  const remark = answer.action === "handoff" ? t("handed_over") : titles && t("from", { titles });
  trial.append(element("p", { className: "asked written" }, asked.content), element("p", { className: "written" }, answer.reply));
  if (remark) trial.append(element("small", { className: "muted" }, remark));
  question.value = "";
  await api("POST", `${form.dataset.assistant}/setup`, { step: "try" });
  await refresh();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "ask") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await ask(form);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(error.message, "bad");
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("refreshed", () => {
  document.querySelector("#step-model.done details")?.removeAttribute("open");
  document.querySelector(".setup li:not(.done) details")?.setAttribute("open", "");
});
addEventListener("focus", () => refresh().catch(() => {})); // back from linking a phone
