// What templates/parts.html needs.

// Refusals that only one page meets have their words among that page's texts, as js_refused_CODE.
const { texts } = JSON.parse(document.getElementById("texts").textContent);
document.addEventListener("api:refused", ({ detail }) => {
  detail.message = texts[`refused_${detail.code}`]?.replace("{message}", () => detail.message) ?? detail.message;
});

const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
