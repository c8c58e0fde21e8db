// Days off, the model's test, and choosing an assistant that was just made.

import { t } from "./api.js";

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-day]")) target.closest(".shift").querySelector("fieldset").disabled = !target.checked;
});

document.addEventListener("api:done", ({ target, detail }) => {
  if (target.matches("#add-assistant")) document.cookie = `assistant=${detail.id}; path=/; max-age=31536000; samesite=lax`;
  if (!target.matches("#model")) return;
  const shown = document.getElementById("model-result");
  shown.className = `note ${{ keyless: "info", working: "good", failing: "bad" }[detail.result]}`;
  shown.textContent = detail.problem ?? t(detail.result, { seconds: (detail.milliseconds / 1000).toFixed(1) });
});
