// Writing: replies, private notes, an edited suggestion, a template, a file. Each conversation keeps its own draft.

import { Refusal, api, confirmed, element, refresh, t, toast } from "./api.js";

const TYPING_EVERY_MS = 3000;
const drafts = new Map(); // by conversation: {text, mode, edited, template, file}
const composer = () => document.getElementById("composer");
const pathOf = (form) => form.closest(".thread").dataset.path;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("đ", "d");
const VARIABLE = /\{\{? ?[\p{L}_][\p{L}\p{N}_ .]{0,40}\}\}?|\[[\p{L}_][\p{L}\p{N}_ ]{0,40}\]/u;

function draftOf(form) {
  if (!drafts.has(pathOf(form))) drafts.set(pathOf(form), { text: "", mode: "reply" });
  return drafts.get(pathOf(form));
}

/** Changes the draft, and shows it. */
function change(form, changes = {}) {
  const draft = Object.assign(draftOf(form), changes);
  const { text, mode } = form.elements;
  if (text.value !== draft.text) text.value = draft.text;
  mode.value = draft.mode;
  text.placeholder = t(`${draft.mode}_hint`);
  const extras = {
    edited: draft.edited && t("editing", { number: draft.edited.index + 1 }),
    template: draft.template?.has_image && t("with_image", { name: draft.template.name }),
    file: draft.file?.name,
  };
  const chip = ([name, label]) =>
    element("button", { type: "button", className: "small", title: t("remove"), onclick: () => change(form, { [name]: null }) },
      element("span", { className: "clip" }, label), "×");
  form.querySelector(".extras").replaceChildren(...Object.entries(extras).filter(([, label]) => label).map(chip));
}

let restored;

export function restoreDraft() {
  const form = composer();
  if (form && form !== restored) change(form, drafts.has(pathOf(form)) ? {} : { text: form.elements.text.value });
  restored = form;
}

/** Each part leaves the draft as it is sent, so that trying again after a failure doubles nothing. */
async function deliver(path, draft) {
  const sent = (...names) => names.forEach((name) => (draft[name] = name === "text" ? "" : null));
  if (draft.mode === "note") return api("POST", `${path}/notes`, { text: draft.text }).then(() => sent("text"));
  if (draft.edited && draft.text.trim()) {
    const { id, index } = draft.edited;
    await api("POST", `/suggestions/${id}/feedback`, { action: "edited", index, text: draft.text }).catch((error) => {
      if (error.code === "already_decided") sent("edited");
      throw error;
    });
    sent("text", "edited");
  }
  if (draft.file) {
    const form = new FormData();
    form.append("text", draft.text);
    form.append("file", draft.file);
    await api("POST", `${path}/messages`, form);
    sent("text", "file");
  }
  const image = draft.template?.has_image ? draft.template.id : null;
  if (draft.text.trim() || image) await api("POST", `${path}/messages`, { text: draft.text, image_of: image, template_id: draft.template?.id });
  sent("text", "edited", "template");
}

async function send(form) {
  const [path, draft] = [pathOf(form), draftOf(form)];
  if (form.ariaBusy || !(draft.text.trim() || (draft.mode === "reply" && (draft.file || draft.template)))) return;
  const unfilled = draft.template?.is_complete === false && draft.text.match(VARIABLE);
  if (unfilled && !(await confirmed(t("unfilled", { name: unfilled[0] })))) return;
  // The box is free at once for the next message; whatever was not sent comes back.
  const going = { ...draft };
  change(form, { text: "", edited: null, template: null, file: null });
  form.ariaBusy = "true";
  try {
    await deliver(path, going);
    noteTyping(path, false);
    document.getElementById("log").scrollTop = 0;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    toast(error.message, "bad");
    Object.assign(draft, going, { text: [going.text, draft.text].filter(Boolean).join("\n") });
    if (composer()) change(composer());
  } finally {
    form.ariaBusy = null;
  }
  await refresh().catch(() => {});
}

let typedAt = -Infinity;

function noteTyping(path, active) {
  if (active && performance.now() - typedAt < TYPING_EVERY_MS) return;
  typedAt = active ? performance.now() : -Infinity;
  api("POST", `${path}/typing`, { active }).catch(() => {});
}

function write(form, changes) {
  change(form, { mode: "reply", ...changes });
  const box = form.elements.text;
  const unfilled = changes.template?.is_complete === false && box.value.match(VARIABLE);
  box.focus();
  if (unfilled) box.setSelectionRange(unfilled.index, unfilled.index + unfilled[0].length);
}

async function pickTemplate(form) {
  const dialog = document.getElementById("templates");
  const [search, picks] = [dialog.querySelector("input"), dialog.querySelector(".picks")];
  const { items } = await api("GET", `${pathOf(form)}/templates?limit=200`);
  const choose = (template) => {
    dialog.close();
    write(form, { template, text: [draftOf(form).text, template.text].filter(Boolean).join(" ") });
  };
  const button = (template) =>
    element("button", { onclick: () => choose(template) },
      element("span", {}, template.name, " ", template.has_image ? element("span", { className: "badge violet" }, t("image")) : ""),
      element("small", { className: "muted clip" }, template.text));
  search.value = "";
  search.oninput = () => {
    const found = items.filter((template) => plain(`${template.name} ${template.text}`).includes(plain(search.value)));
    picks.replaceChildren(...(found.length ? found.map(button) : [element("p", { className: "muted" }, t("no_templates"))]));
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    picks.querySelector("button")?.click();
  };
  search.oninput();
  dialog.showModal();
}

/** Listens for events within the composer. */
const on = (name, handle) => document.addEventListener(name, (event) => event.target.closest?.("#composer") && handle(composer(), event));

on("submit", (form, event) => (event.preventDefault(), send(form)));
on("input", (form, { target }) => {
  if (target.name === "file") return change(form, { file: target.files[0] }), (target.value = "");
  change(form, { [target.name]: target.value });
  if (target.name === "text" && draftOf(form).mode === "reply") noteTyping(pathOf(form), true);
});
on("paste", (form, { clipboardData }) => clipboardData.files.length && change(form, { file: clipboardData.files[0] }));
on("keydown", (form, event) => {
  if (event.target.name !== "text" || event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey && matchMedia("(pointer: fine)").matches) form.requestSubmit();
  else if (event.key === "/" && !event.target.value) form.querySelector("[data-templates]").click();
  else return;
  event.preventDefault();
});
on("click", (form, { target }) => {
  if (target.closest("[data-attach]")) form.elements.file.click();
  if (target.closest("[data-templates]")) pickTemplate(form).catch((error) => toast(error.message, "bad"));
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-edit]");
  if (!button || !composer()) return;
  const edited = { id: button.closest("[data-suggestion]").dataset.suggestion, index: Number(button.dataset.edit) };
  write(composer(), { edited, text: button.parentElement.querySelector("p").textContent });
});
