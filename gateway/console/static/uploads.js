// Adding a document: saying that nothing changed, and asking before pasted text replaces another.

import { confirmed, t, toast } from "./api.js";
import { submit } from "./forms.js";

const sayIfUnchanged = (added) => added?.unchanged && toast(t("unchanged", added), "info");
document.addEventListener("api:uploaded", ({ detail }) => sayIfUnchanged(detail));

for (const form of document.querySelectorAll("form[data-adds-text]")) {
  form.addEventListener("api:done", ({ detail }) => sayIfUnchanged(detail));
  form.addEventListener("api:refused", async (event) => {
    if (event.detail.code !== "title_taken") return;
    event.preventDefault();
    const title = form.elements.namedItem("title").value;
    if (await confirmed(t("replace_text", { title }))) await submit(form, { dataset: { body: '{"replace": true}' } });
  });
}
