const SILENCE_MS = 60000; // a stream with no heartbeat for this long is dead
const ATTEMPTS = 3;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const isPassing = (error) => !error.status || error.status >= 500 || [401, 429].includes(error.status);

// Where a browser refuses storage, the chat still works until the page is left.
function memory(area, key) {
  let values = {};
  let isKept = true;
  const read = () => {
    try {
      if (isKept) values = JSON.parse(window[area].getItem(key)) || {};
    } catch {}
    return values;
  };
  const write = (changes) => {
    values = { ...read(), ...changes };
    try {
      window[area].setItem(key, JSON.stringify(values));
    } catch {
      isKept = false;
    }
  };
  return { read, write };
}

// The visitor's side of the gateway. `view` is told of messages, of each send's progress, and of the stream's health.
class Connection {
  constructor(gateway, widgetId) {
    this.url = `${gateway}widget/${encodeURIComponent(widgetId)}/`;
    this.browser = memory("localStorage", `scapbot:${widgetId}`);
    this.tab = memory("sessionStorage", `scapbot:${widgetId}`);
    this.unsent = new Set();
    this.queue = Promise.resolve();
    this.failures = 0;
  }

  async call(name, body, headers, signal) {
    const request = { method: "POST", body, headers, signal, credentials: "omit", referrerPolicy: "origin" };
    const response = await fetch(this.url + name, request);
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    throw Object.assign(new Error(error?.message || `HTTP ${response.status}`), { status: response.status });
  }

  async callAsVisitor(name, body, headers, signal) {
    if (!this.browser.read().token) {
      const { token } = await (await this.call("visitors", null, {}, signal)).json();
      if (!this.browser.read().token) this.browser.write({ token }); // unless another tab was first
    }
    const { token } = this.browser.read();
    try {
      return await this.call(name, body, { ...headers, Authorization: `Bearer ${token}` }, signal);
    } catch (error) {
      if (error.status === 401 && this.browser.read().token === token) this.browser.write({ token: null });
      throw error;
    }
  }

  start(view) {
    this.view = view;
    // A phone drops a background connection without a word, so coming back always starts a new one.
    const reconnect = () => this.listen();
    document.addEventListener("visibilitychange", reconnect);
    addEventListener("focus", reconnect);
    addEventListener("pageshow", (event) => event.persisted && reconnect());
    addEventListener("storage", () => this.stream || reconnect());
    addEventListener("online", () => {
      reconnect();
      this.retry();
    });
    for (const message of this.tab.read().unsent || []) this.send(message);
    reconnect();
  }

  // Only someone who has written has a token, and only a page in view holds a stream.
  async listen() {
    clearTimeout(this.timer);
    this.stream?.abort();
    this.stream = null;
    if (document.hidden || !this.browser.read().token) return this.view.showOutage(false);
    const stream = (this.stream = new AbortController());
    const expectSign = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => stream.abort(), SILENCE_MS);
    };
    try {
      expectSign();
      const response = await this.callAsVisitor("stream", JSON.stringify({ after: this.last }), {}, stream.signal);
      const reader = response.body.getReader();
      const decoder = new TextDecoder();
      let rest = "";
      this.view.showOutage(false);
      for (let chunk; !(chunk = await reader.read()).done && this.stream === stream; ) {
        expectSign();
        const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
        rest = lines.pop();
        for (const line of lines) if (line.startsWith("data:")) this.receive(JSON.parse(line.slice(5)));
      }
    } catch {} // however it ended, the remedy is the same
    if (this.stream !== stream) return;
    stream.abort();
    this.stream = null;
    clearTimeout(this.timer);
    this.view.showOutage(this.failures > 0);
    const wait = Math.min(500 * 2 ** this.failures++, 20000);
    this.timer = setTimeout(() => this.listen(), wait * (0.5 + Math.random()));
  }

  receive(messages) {
    this.failures = 0;
    if (!messages.length) return;
    this.last = messages[messages.length - 1].id;
    const stored = new Set(messages.map((message) => message.client_id));
    for (const message of this.unsent) if (stored.has(message.id)) this.unsent.delete(message);
    this.keepUnsent();
    this.view.showStored(messages);
  }

  keepUnsent() {
    const typed = [...this.unsent].filter((message) => !message.file);
    this.tab.write({ unsent: typed.map(({ id, text }) => ({ id, text })) });
  }

  // One at a time, so that messages arrive in the order written. The id makes a repeat harmless.
  send(message) {
    message.id ||= [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("-");
    this.unsent.add(message);
    this.keepUnsent();
    this.report(message, "sending");
    this.queue = this.queue.then(async () => {
      await this.deliver(message);
      if (!this.stream) this.listen(); // also after a failure, since the message may have been stored
    });
  }

  retry() {
    for (const message of this.unsent) if (message.state === "failed") this.send(message);
  }

  report(message, state, error) {
    message.state = state;
    if (state === "sent" || state === "refused") this.unsent.delete(message);
    this.keepUnsent();
    this.view.showProgress(message, error);
  }

  async deliver(message) {
    for (let attempt = 1; this.unsent.has(message); attempt++) {
      try {
        await this.post(message);
        this.report(message, "sent");
      } catch (error) {
        if (!isPassing(error)) return this.report(message, "refused", error);
        if (attempt === ATTEMPTS || error.status === 429) return this.report(message, "failed", error);
        await pause(400 * attempt);
      }
    }
  }

  async post({ id, text, file }) {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), file ? 240000 : 15000);
    try {
      if (file) {
        const headers = { "X-Message-Id": id, "X-File-Name": encodeURIComponent(file.name) };
        await this.callAsVisitor("files", file, headers, limit.signal);
      } else {
        // Staff learn which page the visitor asks from, but not its query, which may hold secrets.
        const url = location.origin + location.pathname;
        const page = url === this.toldPage ? {} : { page_url: url, page_title: document.title.slice(0, 200) };
        await this.callAsVisitor("messages", JSON.stringify({ id, text, ...page }), {}, limit.signal);
        this.toldPage = url;
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
