// Teaching from a test's row, and why a file of questions could not be read.

import { teach } from "./teach.js";

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-teach]");
  if (button) teach(button.dataset.teach.replace(/\s+/g, " "));
});

document.getElementById("question-file")?.addEventListener("api:refused", ({ target, detail }) => {
  const text = JSON.parse(target.dataset.refusals)[detail.code];
  if (text) detail.message = text.replace("{message}", () => detail.details.message);
});
