const PHONE = matchMedia("(max-width: 520px), (max-height: 480px)");

// The launcher and the chat window.
class Panel {
  constructor(look, gateway, connection) {
    Object.assign(this, { look, connection, texts: look.texts });
    const { texts } = look;
    const thenType = (action) => (value) => {
      action(value);
      this.focus(); // the button that was pressed is gone
    };
    const actions = { ask: thenType((text) => this.ask(text)), retry: thenType(() => connection.retry()) };
    this.transcript = new Transcript(look, gateway, actions);
    this.badge = element("span", { class: "badge", "aria-hidden": "true" });
    const toggle = () => (this.dialog.open ? this.close() : this.open());
    this.launcher = button("launcher", toggle, icon("chat"), icon("down"), this.badge);
    this.notice = element("p", { class: "notice", role: "alert" });
    this.outage = element("p", { class: "outage", role: "status" });
    // One inside the window and one beside it: a closed dialog is silent, and a modal one silences the rest.
    this.voices = [1, 2].map(() => element("div", { class: "unseen", "aria-live": "polite" }));
    const header = element(
      "header",
      {},
      element("span", { class: "avatar" }, icon("chat")),
      element("div", {}, element("h2", { id: "title" }, look.title), element("p", {}, texts.subtitle)),
      labelled(button("close", () => this.close(), icon("close")), texts.close),
    );
    const parts = [header, this.outage, this.transcript.node, this.notice, this.composer(), this.voices[0]];
    this.dialog = element("dialog", { "aria-labelledby": "title", onclose: () => this.noteState() }, ...parts);
    const kind = `widget ${look.position} ${look.theme}`;
    this.node = element("div", { class: kind, lang: look.language }, this.launcher, this.dialog, this.voices[1]);
    this.node.style.setProperty("--accent", look.color);
    this.node.style.setProperty("--on-accent", inkOn(look.color));
    this.watchKeys();
    for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, () => this.fitScreen());
    PHONE.addEventListener("change", () => {
      if (!this.dialog.open) return;
      this.dialog.close();
      this.open();
    });
  }

  composer() {
    const { texts } = this;
    this.input = element("textarea", {
      rows: 1,
      placeholder: texts.placeholder,
      "aria-label": texts.placeholder,
      enterkeyhint: "send",
      oninput: () => this.noteDraft(),
      oncompositionstart: () => (this.isComposing = true),
      oncompositionend: () => (this.isComposing = false),
      onpaste: (event) => {
        // Cells copied from a spreadsheet come as text and as a picture of it.
        if (event.clipboardData.types.includes("text/plain")) return;
        this.sendFiles(event.clipboardData.files);
      },
    });
    this.input.value = this.connection.tab.read().draft || "";
    const picker = element("input", { type: "file", multiple: "", hidden: "" });
    picker.addEventListener("change", () => {
      this.sendFiles(picker.files);
      picker.value = "";
    });
    const attach = labelled(button("attach", () => picker.click(), icon("clip")), texts.attach);
    this.sendButton = labelled(button("send", () => this.submit(), icon("send")), texts.send);
    this.sendButton.addEventListener("mousedown", (event) => event.preventDefault()); // keeps a phone's keyboard up
    return element("div", { class: "composer" }, attach, picker, this.input, this.sendButton);
  }

  watchKeys() {
    // The page cannot see that these keys go to a text box, and would take them for its own shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) {
      this.dialog.addEventListener(type, (event) => event.stopPropagation());
    }
    this.dialog.addEventListener("keydown", (event) => {
      // Telex and other input methods end a word with Enter or Escape. Safari marks that key only by code 229.
      if (event.isComposing || event.keyCode === 229) return;
      if (event.key === "Escape") this.close();
      if (event.key === "Enter" && !event.shiftKey && event.target === this.input) {
        event.preventDefault();
        this.submit();
      }
    });
  }

  // On a phone the window fills what the keyboard leaves of the screen.
  fitScreen() {
    const { height, offsetTop, scale } = visualViewport;
    if (!this.dialog.open || scale > 1.01) return;
    this.dialog.style.setProperty("--height", `${height}px`);
    this.dialog.style.setProperty("--top", `${offsetTop}px`);
  }

  restore() {
    // Open again on the next page, without taking the focus from it, but never over a phone's whole screen.
    if (this.connection.tab.read().isOpen && !PHONE.matches) this.dialog.setAttribute("open", "");
    this.noteState();
  }

  open() {
    if (!this.dialog.open) this.dialog[PHONE.matches ? "showModal" : "show"]();
    this.noteState();
    this.transcript.toEnd();
    this.focus();
  }

  close() {
    this.dialog.close();
    this.noteState();
    this.launcher.focus();
  }

  focus() {
    (PHONE.matches ? this.transcript.node : this.input).focus({ preventScroll: true });
  }

  noteState() {
    this.connection.tab.write({ isOpen: this.dialog.open });
    this.launcher.setAttribute("aria-expanded", this.dialog.open);
    this.fitScreen();
    this.noteDraft();
    this.countUnread();
  }

  noteDraft() {
    const { value, style } = this.input;
    this.connection.tab.write({ draft: value });
    this.sendButton.classList.toggle("idle", !value.trim());
    this.notice.textContent = [...value].length > this.look.text_limit ? this.texts.too_long : "";
    style.height = "";
    if (value && this.dialog.open) style.height = `${this.input.scrollHeight}px`;
  }

  countUnread() {
    const { messages } = this.transcript;
    const { browser } = this.connection;
    if (this.dialog.open && messages.length) browser.write({ seen: messages[messages.length - 1].id });
    const { seen } = browser.read();
    const unseen = messages.slice(messages.findIndex((message) => message.id === seen) + 1);
    const count = unseen.filter((message) => message.sender !== "contact").length;
    this.badge.textContent = count > 9 ? "9+" : count || "";
    const { open, close, unread } = this.texts;
    labelled(this.launcher, this.dialog.open ? close : count ? `${open} (${unread}: ${count})` : open);
  }

  submit() {
    if (this.isComposing) {
      this.input.blur(); // ends the word under way, which would otherwise come back into the emptied box
      this.input.focus();
    }
    if (!this.ask(this.input.value)) return;
    this.input.value = "";
    this.noteDraft();
  }

  ask(typed) {
    const text = typed.trim();
    if (!text || [...text].length > this.look.text_limit) return false;
    this.connection.send({ text });
    return true;
  }

  sendFiles(files) {
    this.notice.textContent = "";
    for (const file of files) {
      if (file.size && file.size <= this.look.file_limit) this.connection.send({ file });
      else this.notice.textContent = `${file.name}: ${this.texts.bad_file}`;
    }
  }

  announce(text) {
    const voice = this.voices[this.dialog.open ? 0 : 1];
    const line = element("p", {}, text);
    voice.append(line);
    setTimeout(() => line.remove(), 10000);
  }

  showStored(messages) {
    const { seen } = this.connection.browser.read();
    const fresh = this.transcript.showStored(messages);
    for (const message of fresh.slice(fresh.findIndex(({ id }) => id === seen) + 1).slice(-3)) {
      if (message.sender !== "contact") this.announce(message.text || message.files[0]?.filename);
    }
    this.countUnread();
  }

  showProgress(message, error) {
    this.transcript.showProgress(message);
    if (error?.status === 429) this.notice.textContent = this.texts.too_fast;
    else if (error) this.announce(this.texts[message.state === "failed" ? "retry" : "refused"]);
  }

  showOutage(isDown) {
    this.outage.textContent = isDown ? this.texts.reconnecting : "";
  }
}
