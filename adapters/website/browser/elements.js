// Everything is built as nodes, never from markup: text stays text, and pages that demand Trusted Types work.

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

const ICONS = {
  chat: "M12 3.5c5 0 9 3.5 9 8s-4 8-9 8q-1.7 0-3.2-.5L4 20.5l1-4c-1.3-1.4-2-3.1-2-5 0-4.5 4-8 9-8zM8.5 12.5q3.5 3.2 7 0",
  down: "m6 9.5 6 6 6-6",
  close: "m6 6 12 12M18 6 6 18",
  send: "M12 19V5m-6 6 6-6 6 6",
  clip: "m20 11.5-7.5 7.5a5 5 0 0 1-7-7l8-8a3.3 3.3 0 0 1 4.7 4.7l-7.9 7.9a1.6 1.6 0 0 1-2.3-2.3L15 7.3",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `icon-${name}`);
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

const button = (kind, onclick, ...children) => element("button", { type: "button", class: kind, onclick }, ...children);

function labelled(node, label) {
  node.setAttribute("aria-label", label);
  node.title = label;
  return node;
}

const link = (href, ...children) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, ...children);

// Only web addresses become links, each showing where it leads, less the punctuation that follows it.
function withLinks(text) {
  return text.split(/(https?:\/\/[^\s<>"\u202a-\u202e\u2066-\u2069]+)/i).flatMap((part, index) => {
    if (index % 2 === 0) return part;
    const trailing = ".,;:!?'’”…]" + (part.includes("(") ? "" : ")");
    let end = part.length;
    while (trailing.includes(part[end - 1])) end--;
    return [link(part.slice(0, end), part.slice(0, end)), part.slice(end)];
  });
}

// Black or white, whichever has the better contrast on a colour.
function inkOn(hex) {
  const digits = hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex;
  const [red, green, blue] = digits.match(/\w\w/g).map((pair) => (parseInt(pair, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}
