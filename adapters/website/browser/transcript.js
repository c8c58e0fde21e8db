const WAITING_MS = 15000; // after this a person is answering, and moving dots would promise too much
const STAMP_GAP_MS = 15 * 60000;

// The conversation: stored messages in the gateway's order, then the visitor's own that are still on their way.
class Transcript {
  constructor(look, gateway, { ask, retry }) {
    Object.assign(this, { look, gateway, ask, retry, texts: look.texts });
    this.rows = new Map();
    this.pending = new Map();
    this.messages = [];
    this.stored = element("div", { class: "rows" });
    this.unstored = element("div", { class: "rows" });
    this.choices = element("div", { class: "choices" });
    const dots = [1, 2, 3].map(() => element("i", {}));
    this.dots = element("div", { class: "bubble dots", role: "img", "aria-label": this.texts.waiting }, ...dots);
    this.dots.hidden = true;
    const welcome = look.welcome && this.row({ sender: "welcome", text: look.welcome });
    const content = element("div", { class: "content" }, welcome, this.stored, this.unstored, this.dots, this.choices);
    // Silent, or a reload would read the whole history aloud. The panel announces what is new.
    const role = { role: "log", "aria-live": "off", "aria-label": this.texts.history, tabindex: 0 };
    this.node = element("div", { class: "log", ...role, onscroll: () => this.notePlace() }, content);
    this.followsEnd = true;
    const sizes = new ResizeObserver(() => this.followsEnd && this.toEnd());
    sizes.observe(content);
    sizes.observe(this.node);
    this.offer(look.questions);
  }

  notePlace() {
    const { scrollTop, scrollHeight, clientHeight } = this.node;
    if (scrollHeight - scrollTop - clientHeight < 40) this.followsEnd = true;
    else if (scrollTop < this.top) this.followsEnd = false;
    this.top = scrollTop;
  }

  toEnd() {
    this.followsEnd = true;
    this.node.scrollTop = this.node.scrollHeight;
  }

  offer(choices) {
    this.choices.replaceChildren(...choices.map((choice) => button("choice", () => this.ask(choice), choice)));
  }

  wait(isWaiting) {
    clearTimeout(this.waiting);
    this.dots.hidden = !isWaiting;
    if (isWaiting) this.waiting = setTimeout(() => this.wait(false), WAITING_MS);
  }

  row({ sender, text, files = [], cards = [] }, startsRun) {
    const isOwn = sender === "contact";
    const name = this.texts[isOwn ? "you" : sender === "agent" ? "agent" : "ai"];
    return element(
      "div",
      { class: `row ${isOwn ? "own" : "theirs"} ${sender}` },
      sender !== "welcome" && element("span", { class: startsRun && !isOwn ? "name" : "unseen" }, name),
      ...files.map((file) => this.attachment(file)),
      text && element("p", { class: "bubble", dir: "auto" }, ...withLinks(text)),
      cards.length > 0 && element("ul", { class: "cards" }, ...cards.map((card) => this.card(card))),
    );
  }

  card({ title, price, image_url: src, label, tap }) {
    const source = { referrerpolicy: "no-referrer", loading: "lazy", src, alt: "" };
    const picture = src && element("img", { ...source, onerror: () => picture.remove() });
    const order = tap && labelled(button("choice", () => this.ask(tap), label), `${label}: ${title}`);
    return element("li", {}, picture, element("b", {}, title), price && element("span", {}, price), order);
  }

  attachment({ kind, filename, url }) {
    const name = filename || kind;
    const chip = element("span", { class: "bubble file" }, icon("clip"), element("span", {}, name));
    if (!url?.startsWith("/")) return chip;
    const href = this.gateway + url.slice(1);
    if (kind !== "image") return link(href, chip);
    const picture = element("img", { src: href, alt: name, loading: "lazy", onerror: () => picture.replaceWith(chip) });
    return link(href, picture);
  }

  stamp(at) {
    const isToday = at.toDateString() === new Date().toDateString();
    const parts = { timeStyle: "short", dateStyle: isToday ? undefined : "medium" };
    return element("time", { datetime: at.toISOString() }, at.toLocaleString(this.look.language, parts));
  }

  // Returns the messages that were not shown before.
  showStored(messages) {
    const fresh = messages.filter((message) => !this.rows.has(message.id));
    for (const message of fresh) {
      const before = this.messages[this.messages.length - 1];
      const at = new Date(message.at);
      const isLater = !before || at - new Date(before.at) > STAMP_GAP_MS;
      const row = this.row(message, isLater || before.sender !== message.sender);
      if (isLater) this.stored.append(this.stamp(at));
      this.stored.append(row);
      this.messages.push(message);
      this.rows.set(message.id, row);
      if (message.client_id) {
        this.rows.set(message.client_id, row);
        this.pending.get(message.client_id)?.remove();
        this.pending.delete(message.client_id);
        row.append(element("span", { class: "state" }, this.texts.sent));
      }
      this.wait(message.sender === "contact" && this.expectsReply);
      this.offer(message.choices);
    }
    return fresh;
  }

  showProgress({ id, text, file, state }) {
    if (this.rows.has(id)) return;
    const row = this.row({ sender: "contact", text, files: file ? [{ filename: file.name }] : [] });
    row.classList.add(state);
    row.append(
      state === "failed"
        ? button("state", this.retry, this.texts.retry)
        : element("span", { class: "state" }, this.texts[state]),
    );
    if (this.pending.has(id)) this.pending.get(id).replaceWith(row);
    else this.unstored.append(row);
    this.pending.set(id, row);
    if (state === "refused") this.stored.append(row); // it will never go, so later messages come below it
    if (state === "sending") {
      this.expectsReply = true;
      this.offer([]);
      this.toEnd();
    }
  }
}
