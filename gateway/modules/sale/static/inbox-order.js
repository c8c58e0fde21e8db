// The lines of an order that staff confirm from a draft, or make themselves.

import { api, element, t } from "./api.js";

const MOST_PAGES = 10; // of 200 products; any other is found by typing its name or SKU in full
const titleOf = (product) => (product.variant ? `${product.name} (${product.variant})` : product.name);
const written = (price) => price?.toLocaleString(document.documentElement.lang) ?? "";
let known = new Map(); // a line's fields, and its price, by its title

function addLine(form, line) {
  const name = element("input", { required: true, ariaLabel: t("product"), value: line ? titleOf(line) : "", autocomplete: "off" });
  const quantity = element("input", { type: "number", required: true, min: 1, ariaLabel: t("quantity"), value: line?.quantity ?? 1 });
  const price = element("input", { type: "number", min: 0, step: "any", ariaLabel: t("price"), placeholder: written(line?.unit_price) });
  const remove = element("button", { type: "button", className: "quiet square", ariaLabel: t("remove") }, "×");
  const row = element("div", { className: "order-line" }, name, quantity, price, remove);
  name.setAttribute("list", "products");
  name.oninput = () => (price.placeholder = written(known.get(name.value)?.price));
  remove.onclick = () => (row.remove(), gather(form));
  form.querySelector(".lines").append(row);
  return name;
}

/** Into data-body, which the form is sent with. A price left blank is the catalogue's. */
function gather(form) {
  const lines = [...form.querySelectorAll(".lines .order-line")].map(({ children: [name, quantity, price] }) => ({
    ...(known.get(name.value)?.fields ?? { name: name.value }),
    quantity: Number(quantity.value),
    unit_price: price.value === "" ? null : Number(price.value),
  }));
  form.dataset.body = JSON.stringify({ id: form.orderId, lines });
}

function newId() {
  const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  return digits.join(""); // randomUUID needs https
}

async function prepare(form) {
  const draft = JSON.parse(form.dataset.draft || "null");
  const lines = draft?.lines ?? [];
  form.orderId = draft?.id ?? newId();
  known = new Map(lines.map(({ name, variant, sku, unit_price }) => [titleOf({ name, variant }), { fields: { name, variant, sku }, price: unit_price }]));
  form.querySelector(".lines").replaceChildren();
  for (const line of lines.length ? lines : [null]) addLine(form, line);
  gather(form);
  for (let cursor = "", page = 0; cursor !== null && page < MOST_PAGES; page++) {
    const { items, next } = await api("GET", `${form.dataset.products}?limit=200${cursor && `&cursor=${cursor}`}`);
    for (const product of items) {
      const taken = known.get(titleOf(product));
      if (taken && taken.fields.sku === product.sku) continue;
      known.set(taken ? `${titleOf(product)} · ${product.sku ?? product.price}` : titleOf(product), { fields: { product_id: product.id }, price: product.price });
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
  if (target.closest("[data-add-line]")) addLine(orderForm()).focus();
});
