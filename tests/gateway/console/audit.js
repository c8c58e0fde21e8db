// What a page must have to be usable by keyboard, by screen reader and by eye. Gives a list of faults.
(width) => {
  const faults = [];
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const brief = (one) => one.outerHTML.slice(0, 110);
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  if (!document.querySelector("h1")) faults.push("no heading");

  for (const one of shown("a[href], button, input, select, textarea, summary")) {
    const isField = one.matches("input, select, textarea");
    const text = isField ? [...one.labels].map((label) => label.textContent).join("") : one.textContent + (one.querySelector("img")?.alt ?? "");
    if (!text.trim() && !one.ariaLabel && !one.hasAttribute("aria-labelledby")) faults.push(`no label: ${brief(one)}`);
  }
  for (const one of shown("img:not([alt])")) faults.push(`no alt: ${brief(one)}`);
  for (const one of shown(":is([data-open], [data-api]):not(button, form), a:not([href])")) faults.push(`not for keys: ${brief(one)}`);
  const ids = [...document.querySelectorAll("[id]")].map((one) => one.getAttribute("id"));
  for (const id of ids.filter((id, place) => ids.indexOf(id) !== place)) faults.push(`two of #${id}`);

  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const layer of ["#fff", ...layers]) {
      paint.fillStyle = layer;
      paint.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((v) => (v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  for (const one of shown("body *:not(:disabled, :disabled *, [aria-busy], [aria-busy] *, title)")) {
    if (![...one.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) continue;
    const layers = [];
    for (let outer = one; outer; outer = outer.parentElement) layers.unshift(getComputedStyle(outer).backgroundColor);
    const style = getComputedStyle(one);
    const pair = [luminance(layers), luminance([...layers, one instanceof SVGElement ? style.fill : style.color])];
    const ratio = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (ratio < (parseFloat(style.fontSize) >= 24 ? 3 : 4.5)) faults.push(`contrast ${ratio.toFixed(1)}: ${brief(one)}`);
  }
  return faults;
}
