// The dialog for a new count, and the stock and refusals of a product's form.

import { showUnder } from "./forms.js";

const counting = document.querySelector("#count form");
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-count]");
  if (!button) return;
  counting.reset();
  counting.querySelector(".refusal")?.remove();
  counting.elements.stock.removeAttribute("aria-invalid");
  counting.dataset.api = `POST /products/${button.dataset.count}/count`;
  counting.querySelector("b").textContent = button.dataset.title;
});

/** Sends either the count or the state that takes its place, and on an edit neither while it is as it was. */
function showStock() {
  const [mode, count, state] = ["mode", "count", "state"].map((part) => document.getElementById(`stock-${part}`));
  if (!mode) return;
  const isEdit = mode.form.hasAttribute("data-changed");
  count.closest("label").hidden = count.disabled = mode.value !== "count";
  count.required = isEdit;
  state.disabled = mode.value === "count" || (isEdit && mode.selectedOptions[0].defaultSelected);
  state.value = mode.value === "always" ? "always" : "";
}
showStock();
for (const name of ["change", "refreshed"]) document.addEventListener(name, showStock);
document.addEventListener("reset", () => setTimeout(showStock)); // it fires before the controls are reset

// A refusal that names a field is shown under it, since the form is longer than a phone's screen.
document.addEventListener("api:refused", (event) => {
  const [, name] = event.detail.details.message.match(/^(\w+): /) ?? [];
  const control = name && event.target.querySelector(`[name="${name}"]:enabled:not([type=hidden])`);
  if (!control) return;
  event.preventDefault();
  showUnder(control, event.detail);
});
