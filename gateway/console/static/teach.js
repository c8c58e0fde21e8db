/** Opens the dialog that teaches an answer, with its question filled in. */
export function teach(question) {
  const dialog = document.getElementById("teach");
  dialog.querySelector("[name=question]").value = question;
  dialog.showModal();
  dialog.querySelector("[name=answer]").focus();
}
