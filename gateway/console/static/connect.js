// An account that another assistant of the shop has may be moved here, or kept there.

document.addEventListener("api:refused", (event) => {
  if (!event.detail.details.can_move) return;
  event.preventDefault();
  document.getElementById("holder").textContent = event.detail.details.assistant;
  document.getElementById("taken").showModal();
});
