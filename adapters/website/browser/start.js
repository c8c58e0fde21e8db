async function fetchLook(connection, script) {
  const page = JSON.stringify({ ...script.dataset, page_language: document.documentElement.lang });
  for (let attempt = 1; ; attempt++) {
    try {
      return await (await connection.call("appearance", page)).json();
    } catch (error) {
      if (!isPassing(error) || attempt === 5) throw error;
      await pause(1000 * 2 ** attempt);
    }
  }
}

function adoptStyles(root, nonce) {
  // A constructed sheet needs nothing from the page's Content-Security-Policy. Safari has had them since 16.4.
  if (!root.adoptedStyleSheets) return root.append(element("style", { nonce }, STYLES));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
}

async function start(script) {
  if (!script?.dataset.widgetId) throw new Error("The script tag needs data-widget-id.");
  const gateway = new URL(".", script.src).href;
  const connection = new Connection(gateway, script.dataset.widgetId);
  const look = await fetchLook(connection, script);
  if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));
  if (document.querySelector("scapbot-chat")) return; // the tag was pasted twice
  const panel = new Panel(look, gateway, connection);
  const host = element("scapbot-chat", {});
  const root = host.attachShadow({ mode: "open" });
  adoptStyles(root, script.nonce);
  root.append(panel.node);
  document.body.append(host);
  panel.restore();
  connection.start(panel);
  document.addEventListener("click", (event) => {
    const opener = event.target.closest?.("[data-scapbot-ask]");
    if (!opener) return;
    event.preventDefault();
    panel.open();
    panel.ask(opener.dataset.scapbotAsk);
  });
}

start(document.currentScript).catch((error) => console.error(`ScapBot: ${error.message}`));
