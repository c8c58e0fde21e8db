// Behaviour that markup asks for, so that most pages need no script of their own.
//
// On a <form>, or on a <button> that acts alone:
//   data-api="PATCH /things/ID"  calls /api/v1, shows a refusal in place, then refreshes the page
//   data-body='{"a": 1}'         more of the body; also read from the button that submitted
//   data-confirm="Sure?"         asks first
//   data-done="Saved"            a toast on success
//   data-then="/things/{id}"     goes there instead, with fields of the answer; "{url}" may leave the site; "stay" does nothing
//   data-show="ID"               opens that dialog (or unhides that element), its [data-field="name"] filled from the answer
//   data-auto                    submits whenever a control changes; also for a plain GET form of filters
//   data-changed                 sends only the text controls that differ from what the page gave them, and hidden ones
// A call that gives a sign-in (/login, /me/password, a visit) sets the cookie instead: follow it with data-then.
// It fires `api:done` (detail: the answer) or `api:refused` (detail: the Refusal); cancel either to take over.
//
// Controls: name="a.b" nests and name="a[]" gathers a list. A checkbox gives true or false (in a list, its value), a
// number field a number. data-type="number|json|lines|commas" converts, and data-empty="omit|null" says what a blank
// is (a blank number is null). With files chosen, the form goes as multipart, once for each file,
// and fires `api:uploaded` (detail: the answer) for each. A control with data-figure (`ui.figure`) gives the number that
// the server reads in its text, or data-value while it is untouched.
//
// Elsewhere: data-open="ID" and data-close for dialogs; data-copy; data-prefer="COOKIE";
// data-poll on an element with an id refreshes it each second for as long as the server sends that attribute.

import { Refusal, api, confirmed, element, leaveFor, refresh, t, toast } from "./api.js";

const pieces = (text, between) => text.split(between).map((piece) => piece.trim()).filter(Boolean);
const CONVERT = { number: Number, range: Number, json: JSON.parse, lines: (text) => pieces(text, "\n"), commas: (text) => pieces(text, /[,\n]/) };

function valueOf(control, isList, figures) {
  if (figures.has(control)) return figures.get(control);
  const kind = control.dataset.type ?? control.type;
  if (control.type === "checkbox" && !isList) return control.checked;
  if (["checkbox", "radio"].includes(control.type) && !control.checked) return undefined;
  const blank = control.dataset.empty ?? (["number", "json"].includes(kind) ? "null" : "");
  if (control.value === "" && blank) return blank === "null" ? null : undefined;
  return (CONVERT[kind] ?? String)(control.value);
}

// A control drops or respells the line breaks that it was given.
const isUntouched = (control) => control.type !== "hidden" && control.value === control.defaultValue?.replace(control.type === "textarea" ? /\r/g : /[\r\n]/g, "");

async function figureOf(control) {
  const { figure, value, empty } = control.dataset;
  if (!control.value.trim() && !control.required) return empty === "omit" ? undefined : null;
  if (value && isUntouched(control)) return Number(value);
  const currency = control.form.elements.currency?.value; // the same form may be changing it
  try {
    return (await api("POST", "/figures", { ...JSON.parse(figure), ...(currency && { currency }), text: control.value })).value;
  } catch (error) {
    throw Object.assign(error, { control });
  }
}

/** In turn, so that the first figure at fault is the one refused. */
async function figuresOf(source) {
  const figures = new Map();
  for (const control of source.querySelectorAll("[data-figure]:enabled")) figures.set(control, await figureOf(control));
  return figures;
}

export function bodyOf(source, submitter, figures = new Map()) {
  const body = { ...JSON.parse(source.dataset.body ?? "{}"), ...JSON.parse(submitter?.dataset.body ?? "{}") };
  for (const control of source.elements ?? []) {
    if (!control.name || control.matches(":disabled, [type=file]") || (control.matches("button") && control !== submitter)) continue;
    if (source.hasAttribute("data-changed") && isUntouched(control)) continue;
    const isList = control.name.endsWith("[]");
    const value = valueOf(control, isList, figures);
    if (value === undefined && !isList) continue;
    const path = control.name.replace("[]", "").split(".");
    const last = path.pop();
    const holder = path.reduce((outer, key) => (outer[key] ??= {}), body);
    holder[last] = isList ? [...(holder[last] ?? []), ...(value === undefined ? [] : [value])] : value;
  }
  return body;
}

async function call(source, submitter) {
  const [method, path] = (submitter?.dataset.api ?? source.dataset.api).split(" ");
  const body = bodyOf(source, submitter, await figuresOf(source));
  const files = [...(source.querySelector("[type=file]")?.files ?? [])];
  if (!files.length) return api(method, path, method === "GET" ? undefined : body);
  let answer, refusal;
  for (const file of files) {
    const form = new FormData();
    for (const [name, value] of Object.entries(body)) if (value !== null) form.append(name, value);
    form.append("file", file);
    try {
      answer = await api(method, path, form);
      goesOn(source, "api:uploaded", answer);
    } catch (error) {
      error.message = `${file.name}: ${error.message}`;
      refusal ??= error;
    }
  }
  if (refusal && answer) await refresh();
  if (refusal) throw refusal;
  return answer;
}

const goesOn = (source, name, detail) => source.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, cancelable: true }));
const fieldOf = (answer, name) => name.split(".").reduce((outer, key) => outer?.[key], answer) ?? "";

/** Shows a refusal under its field, or under the row of fields that has no labels. */
export function showUnder(control, refusal) {
  const note = element("small", { className: "note bad refusal", role: "alert" }, refusal.message.replace(/^\w+: /, ""));
  if (control.closest("label")) control.closest("label").append(note);
  else control.parentElement.after(note);
  control.closest("details")?.setAttribute("open", "");
  control.setAttribute("aria-invalid", "true");
  control.focus();
}

function showRefusal(source, refusal) {
  if (refusal.control) return showUnder(refusal.control, refusal);
  const isAuto = source.hasAttribute("data-auto");
  if (isAuto) source.reset();
  if (isAuto || !source.matches("form")) return toast(refusal.message, "bad");
  const note = element("p", { className: "note bad refusal", role: "alert" }, refusal.message);
  const buttons = source.querySelector(":scope > .buttons");
  source.insertBefore(note, buttons);
  note.scrollIntoView({ block: "nearest" });
  const named = source.elements.namedItem(refusal.details.message.split(":")[0]);
  named?.setAttribute?.("aria-invalid", "true");
  named?.focus?.();
}

async function finish(source, answer) {
  const { then, show, done } = source.dataset;
  if (done) toast(done);
  if (then && then !== "stay") return leaveFor(then.replace(/\{([\w.]+)\}/g, (_, name) => fieldOf(answer, name)));
  source.closest("dialog")?.close();
  if (!then) {
    await refresh().catch((error) => toast(error.message, "bad"));
    if (source.matches("form")) HTMLFormElement.prototype.reset.call(source);
  }
  if (!show) return;
  const target = document.getElementById(show);
  for (const slot of target.querySelectorAll("[data-field]")) slot.textContent = fieldOf(answer, slot.dataset.field);
  if (target.showModal) target.showModal();
  else target.hidden = false;
}

export async function submit(source, submitter) {
  const question = submitter?.dataset.confirm ?? source.dataset.confirm;
  if (source.ariaBusy || (question && !(await confirmed(question)))) return;
  source.querySelector(".refusal")?.remove();
  for (const control of source.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  source.ariaBusy = "true";
  try {
    const answer = await call(source, submitter);
    if (goesOn(source, "api:done", answer)) await finish(source, answer);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (goesOn(source, "api:refused", error)) showRefusal(source, error);
  } finally {
    source.ariaBusy = null;
  }
}

function prefer(control) {
  document.cookie = `${control.dataset.prefer}=${control.value}; path=/; max-age=31536000; samesite=lax`;
  if (control.dataset.prefer === "theme") document.documentElement.dataset.theme = control.value;
  else if (control.dataset.prefer === "assistant") location.assign(`/${location.pathname.split("/")[1]}`);
  else location.reload();
}

async function copy(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code); // over plain http there is no clipboard, and it stays selected
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  toast(t("copied"));
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api || event.defaultPrevented) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.prefer) prefer(target);
  else if (target.form?.hasAttribute("data-auto")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.open) document.getElementById(button.dataset.open).showModal();
  else if (button.hasAttribute("data-close")) button.closest("dialog").close();
  else if (button.hasAttribute("data-copy")) copy(button);
  else if (button.dataset.prefer) prefer(button);
  else if (button.dataset.api && !(button.form && button.type === "submit")) submit(button);
});

document.addEventListener("mousedown", ({ target, clientX, clientY }) => {
  if (!target.matches("dialog")) return;
  const { left, right, top, bottom } = target.getBoundingClientRect();
  if (clientX < left || clientX > right || clientY < top || clientY > bottom) target.close();
});

(async function poll() {
  const ids = [...document.querySelectorAll("[data-poll]")].map((part) => part.id);
  if (ids.length && !document.hidden) await refresh(ids).catch(() => {}); // the next round tries again
  setTimeout(poll, 1000);
})();
