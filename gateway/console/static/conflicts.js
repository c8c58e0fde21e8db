// What templates/knowledge/conflict_notice.html needs, and the warning for an answer whose price is not the catalogue's.

import { api, toast } from "./api.js";

async function count() {
  const notice = document.getElementById("conflict-notice");
  if (!notice?.dataset.counts) return;
  const { counts } = await api("GET", notice.dataset.counts);
  const open = counts.held_back + counts.no_rule;
  notice.querySelector("span").textContent = notice.dataset.text.replace("#", open);
  notice.hidden = !open;
}

const recount = () => count().catch(() => {}); // the page is whole without it
document.addEventListener("refreshed", recount);
recount();

document.addEventListener("api:done", ({ detail }) => {
  if (detail?.price_warning) toast(detail.price_warning.message[document.documentElement.lang], "warn");
});
