// What templates/parts.html needs.

/** 30000, 30.000, 30,000đ and 30k are one amount; 12,5 and 1,200.50 have decimals. Null if it is none of these. */
function amountOf(typed) {
  const found = typed.trim().match(/^(\d+|[1-9]\d{0,2}([., ])\d{3}(?:\2\d{3})*)(?:[.,](\d{1,2}))? ?(k|đ|₫)?$/i);
  if (!found) return null;
  const amount = `${found[1].replace(/\D/g, "")}.${found[3] ?? 0}`;
  return Number(found[4]?.toLowerCase() === "k" ? `${amount}e3` : amount);
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.amount) return;
  const amount = target.value.trim() && amountOf(target.value);
  target.setCustomValidity(amount === null ? target.dataset.amount : "");
  target.nextElementSibling.value = amount ?? "";
});

// Refusals that only one page meets have their words among that page's texts, as js_refused_CODE.
const { texts } = JSON.parse(document.getElementById("texts").textContent);
document.addEventListener("api:refused", ({ detail }) => {
  detail.message = texts[`refused_${detail.code}`]?.replace("{message}", () => detail.message) ?? detail.message;
});

const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
