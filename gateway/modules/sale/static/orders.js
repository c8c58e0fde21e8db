// Choosing every open order, and saying what a bulk change or a carrier's report did.

import { Refusal, element, t, toast } from "./api.js";

document.addEventListener("change", ({ target }) => {
  if (target.id === "every") for (const box of target.form.querySelectorAll("[name='orders[]']")) box.checked = target.checked;
});

document.addEventListener("api:done", ({ detail }) => {
  if (!detail?.skipped) return;
  const summary = t("moves", Object.fromEntries(Object.entries(detail).map(([name, orders]) => [name, orders.length])));
  if (!detail.skipped.length) return toast(summary);
  const dialog = document.getElementById("moved");
  dialog.querySelector("p").textContent = `${summary} ${t("skipped")}`;
  const line = ({ order, reason, code }) => element("li", {}, `${order}: ${new Refusal({ code, message: reason }).message}`);
  dialog.querySelector("ul").replaceChildren(...detail.skipped.map(line));
  document.addEventListener("refreshed", () => dialog.showModal(), { once: true });
});
