// An owner who already has a sign-in gets no link.

import { refresh, t, toast } from "./api.js";

document.addEventListener("api:done", (event) => {
  if (event.detail?.url !== null) return;
  event.preventDefault();
  event.target.closest("dialog").close();
  event.target.reset();
  toast(t("known_owner"), "info");
  refresh();
});
