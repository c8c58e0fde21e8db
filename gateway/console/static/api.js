// What every page's script may use: texts, calls to the API, messages, and drawing the page anew.

const { texts, refusals, titles } = JSON.parse(document.getElementById("texts").textContent);
const csrf = document.querySelector("meta[name=csrf]").content;

/** The text `js_NAME` of the page's subject or of console.toml. */
export const t = (name, values = {}) => texts[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);

/** A document's title: those that ScapBot gives are stored in English. */
export const sourceTitle = (title) => (Object.hasOwn(titles, title) ? titles[title] : title);

const written = (value) => (Array.isArray(value) ? value.join("; ") : (value?.toLocaleString(document.documentElement.lang) ?? ""));

/** `message` is in the reader's language; `details` is the API's own error. */
export class Refusal extends Error {
  constructor(details, status) {
    super((refusals[details.reason] ?? refusals[details.code] ?? "{message}").replace(/\{(\w+)\}/g, (_, name) => written(details[name])));
    Object.assign(this, { details, status, code: details.code });
  }
}

let callsUnderWay = 0;
let isLeaving = false;

export function leaveFor(address) {
  isLeaving = true;
  location.assign(address);
}

/** Shows the sign-in page, unless this page's own call is just trading the sign-in for another. */
export function signedOut() {
  setTimeout(() => (callsUnderWay ? signedOut() : isLeaving || location.reload()), 50);
}

async function reach(address, options) {
  callsUnderWay++;
  try {
    return await fetch(address, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Refusal({ code: "offline", message: t("offline") }, 0);
  } finally {
    callsUnderWay--;
  }
}

/** Gives the response, for streams. `body` is FormData, or is sent as JSON. */
export async function request(method, path, body, options = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { "X-CSRF-Token": csrf, ...(isJson && { "Content-Type": "application/json" }) };
  const response = await reach(`/api/v1${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body, ...options });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: { code: "offline", message: t("offline") } }));
  if (error.code === "unauthorized") signedOut();
  throw new Refusal(error, response.status);
}

export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** Children that are strings stay text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function toast(text, tone = "good") {
  const holder = document.getElementById("toasts");
  const note = element("p", { className: `note ${tone}` }, text);
  holder.append(note);
  holder.togglePopover(false); // shown anew, it lies above an open dialog
  holder.togglePopover(true);
  setTimeout(() => note.remove(), tone === "good" ? 2500 : 7000);
}

export function confirmed(question) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** A page of the console, parsed. */
export async function load(address) {
  const response = await reach(address);
  if (new URL(response.url).pathname === "/login") {
    signedOut();
    throw new Refusal({ code: "unauthorized", message: "Sign in again." }, 401);
  }
  if (response.status >= 500) throw new Refusal({ code: "offline", message: t("offline") }, response.status);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

let refreshes = 0;
let drawn = 0;

/**
 * Bring the elements with these ids up to date from the server, then fire `refreshed` on the document.
 * Focus, scrolling, open dialogs, what is being typed and all within a [data-keep] stay as they are.
 */
export async function refresh(ids = ["main"]) {
  const [address, turn] = [location.href, ++refreshes];
  const page = await load(address);
  if (address !== location.href || (turn < drawn && ids.includes("main"))) return; // a later one has overtaken it
  if (ids.includes("main")) drawn = turn;
  document.title = page.title;
  for (const id of ids) {
    const [shown, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (shown && fresh) morph(shown, fresh);
  }
  document.dispatchEvent(new Event("refreshed"));
}

const idOf = (node) => node.getAttribute?.("id") ?? null;

export function morph(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.isEqualNode(fresh) || (shown.hasAttribute("data-keep") && fresh.hasAttribute("data-keep"))) return;
  if (shown.matches("dialog[open]")) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
    if (name === "checked") shown.checked = value !== null;
    if (name === "selected") shown.selected = value !== null;
  }
  const named = new Map([...shown.children].filter(idOf).map((child) => [idOf(child), child]));
  const wanted = new Set([...fresh.children].map(idOf));
  for (const [id, child] of named) if (!wanted.has(id)) child.remove();
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    const same = idOf(child) ? named.get(idOf(child)) : next && !idOf(next) && next;
    const kept = same && same.nodeName === child.nodeName ? same : null;
    if (kept && kept === next) next = next.nextSibling;
    else shown.insertBefore(kept ?? child, next);
    if (kept) morph(kept, child);
  }
  while (next) {
    const stale = next;
    next = next.nextSibling;
    stale.remove();
  }
}
