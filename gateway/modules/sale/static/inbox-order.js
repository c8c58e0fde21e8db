// The lines of an order that staff confirm from a draft, or make themselves.

import { api, confirmed, element, t } from "./api.js";
import { submit } from "./forms.js";

const MOST_PAGES = 10; // of 200 products; any other is found by typing its name or SKU in full
const titleOf = (product) => (product.variant ? `${product.name} (${product.variant})` : product.name);
const written = (figure) => figure?.toLocaleString(document.documentElement.lang) ?? "";
const FIGURE = { autocomplete: "off", maxLength: 40 };
let known = new Map(); // a line's fields, price and unit, by its title

/** Gives the title under which it is known, which also tells it from another of the same name. */
function remember(product, fields, price) {
  const title = titleOf(product);
  const label = known.has(title) ? `${title} · ${[product.unit, product.sku ?? written(price)].filter(Boolean).join(" · ")}` : title;
  known.set(label, { fields, price, unit: product.unit });
  return label;
}

function describe({ children: [name, , unit, price] }) {
  unit.textContent = known.get(name.value)?.unit ?? "";
  price.placeholder = written(known.get(name.value)?.price);
}

function addLine(form, title = "", count = 1) {
  const name = element("input", { required: true, ariaLabel: t("product"), value: title, autocomplete: "off", maxLength: 1000 });
  const quantity = element("input", { ...FIGURE, required: true, inputMode: "decimal", ariaLabel: t("quantity"), defaultValue: written(count) });
  const price = element("input", { ...FIGURE, ariaLabel: t("price") });
  quantity.dataset.value = count;
  price.dataset.figure = JSON.stringify({ kind: "money", currency: form.dataset.currency });
  const remove = element("button", { type: "button", className: "quiet square", ariaLabel: t("remove") }, "×");
  const row = element("div", { className: "order-line" }, name, quantity, element("span", { className: "muted small" }), price, remove);
  name.setAttribute("list", "products");
  name.oninput = () => describe(row);
  remove.onclick = () => {
    row.remove();
    if (!form.querySelector(".lines .order-line")) addLine(form); // an order needs one
    gather(form);
  };
  form.querySelector(".lines").append(row);
  describe(row);
  return row;
}

/** Puts the products into data-body, and names each one's figures by its place there. A price left blank is the catalogue's. */
function gather(form) {
  const lines = [...form.querySelectorAll(".lines .order-line")].map(({ children: [name, quantity, , price] }, at) => {
    const { fields = { name: name.value }, unit } = known.get(name.value) ?? {};
    quantity.name = `lines.${at}.quantity`;
    price.name = `lines.${at}.unit_price`;
    // A product that was typed rather than chosen may turn out to be weighed.
    quantity.dataset.figure = JSON.stringify({ kind: known.has(name.value) ? "count" : "decimal", unit, is_positive: true, most: 1e6 });
    return { ...fields, unit };
  });
  form.dataset.body = JSON.stringify({ id: form.orderId, lines, catalogue_only: known.size > 0 });
}

/** A draft keeps "2 con" of what is sold by the kg as it was said, and staff must give the quantity. */
function askAgain(row, product) {
  const [name, quantity] = row.children;
  const line = known.get(name.value);
  if (!line || (line.unit ?? null) === (product.unit ?? null)) return;
  Object.assign(quantity, { placeholder: `${quantity.value} ${line.unit ?? ""}`, value: "" });
  Object.assign(line, { unit: product.unit, price: product.price });
  describe(row);
}

function newId() {
  const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  return digits.join(""); // randomUUID needs https
}

async function prepare(form) {
  const draft = JSON.parse(form.dataset.draft || "null");
  const lines = draft?.lines ?? [];
  form.orderId = draft?.id ?? newId();
  known = new Map();
  form.querySelector(".lines").replaceChildren();
  const rows = lines.map(({ name, variant, sku, key }, at) => addLine(form, remember(lines[at], { name, variant, sku, key }, lines[at].unit_price), lines[at].quantity));
  if (!rows.length) addLine(form);
  gather(form);
  for (let cursor = "", page = 0; cursor !== null && page < MOST_PAGES; page++) {
    const { items, next } = await api("GET", `${form.dataset.products}?limit=200${cursor && `&cursor=${cursor}`}`);
    for (const product of items) {
      const at = lines.findIndex((line) => line.key && titleOf(line) === titleOf(product) && line.sku === product.sku);
      if (at >= 0 && lines[at].unit_price === null) askAgain(rows[at], product);
      else if (at < 0 || lines[at].unit !== product.unit) remember(product, { product_id: product.id }, product.price);
    }
    cursor = next;
  }
  form.querySelector("datalist").replaceChildren(...[...known.keys()].sort().map((value) => element("option", { value })));
  gather(form);
}

const orderForm = () => document.querySelector("#order form");
document.addEventListener("input", ({ target }) => target.closest("#order") && gather(orderForm()));
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-open=order]")) prepare(orderForm()).catch(() => {}); // products can still be typed
  if (target.closest("[data-add-line]")) (addLine(orderForm()).firstChild.focus(), gather(orderForm()));
});
document.addEventListener("api:refused", async (event) => {
  if (event.detail.code !== "not_in_catalogue") return;
  event.preventDefault();
  const form = event.target;
  if (await confirmed(event.detail.message)) await submit(form, { dataset: { body: '{"catalogue_only": false}' } });
});
