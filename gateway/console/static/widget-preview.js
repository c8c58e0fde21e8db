// A sketch of the chat window that follows the form.

import { element } from "./api.js";
import { bodyOf } from "./forms.js";

function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18;
}

function draw() {
  const { name, options } = bodyOf(document.getElementById("options"));
  const preview = document.getElementById("preview");
  Object.assign(preview.dataset, { position: options.position, theme: options.theme });
  preview.style.setProperty("--colour", options.color);
  preview.style.setProperty("--on-colour", isLight(options.color) ? "#000" : "#fff");
  preview.querySelector("b").textContent = options.title || name;
  preview.querySelector(".bubble").textContent = options.welcome ?? preview.dataset.welcome;
  preview.querySelector(".asks").replaceChildren(...options.questions.map((question) => element("span", {}, question)));
}

document.getElementById("options").addEventListener("input", draw);
draw();
