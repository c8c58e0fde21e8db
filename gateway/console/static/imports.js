// The form waits for its other fields, so it shows which file was chosen.

const form = document.getElementById("import");
const showName = (name) => (document.getElementById("file-name").textContent = name);

form.addEventListener("change", () => showName(form.elements.file.files[0]?.name ?? ""));
form.addEventListener("reset", () => showName(""));
form.addEventListener("api:done", ({ detail }) => {
  detail.skipped_count = Object.values(detail.skipped).reduce((sum, count) => sum + count, 0);
  detail.shop = detail.shop.join(", ");
});
