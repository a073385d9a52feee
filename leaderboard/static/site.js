// The address holds a view's whole state. Links and forms change the address, and the server renders the view.
(() => {
  const slot = (name) => document.getElementById(`site-${name}`);
  const theme = new URLSearchParams(location.search).get("__theme");
  let shown = own(location.search);
  const forms = [];
  let pending, refresh, typing, saving;
  // The view that the visitor has asked for and that is still loading. What they do meanwhile is applied on top of it.
  let changing = null;

  // Names that start with two underscores are Gradio's and the Hub's. One is a signature, which no link may carry.
  function own(search) {
    const kept = [...new URLSearchParams(search)].filter(([name, value]) => value !== "" && !name.startsWith("__"));
    return `?${new URLSearchParams(new Map(kept))}`;
  }

  function queryOf(form) {
    return own(new URLSearchParams(new FormData(form)));
  }

  function parse(html) {
    const view = new DOMParser().parseFromString(html, "text/html");
    return view.querySelector("[data-slot=main]") ? view : null;
  }

  function remember(entry, query, fragment = "") {
    const themed = theme ? `${query}${query === "?" ? "" : "&"}__theme=${encodeURIComponent(theme)}` : query;
    if (entry === "pushState") history.replaceState({ top: scrollY, focused: document.activeElement?.id }, "");
    history[entry](null, "", location.pathname + themed + fragment);
  }

  function change(kind, load) {
    const mine = { kind, done: load().finally(() => changing === mine && (changing = null)) };
    changing = mine;
  }

  // The same control in the view that was loading, where it knows what has changed.
  async function afterChange(control) {
    while (changing) await changing.done;
    return document.getElementById(control.id) ?? control;
  }

  async function show(query, { history: entry, part, quiet } = {}) {
    pending?.abort();
    clearTimeout(refresh);
    const { signal } = (pending = new AbortController());
    document.body.classList.toggle("loading", !quiet);
    const view = await fetch(`_site/view${query}`, { signal, cache: "no-store" })
      .then(async (response) => parse(await response.text()))
      .catch(() => null);
    if (signal.aborted) return false;
    document.body.classList.remove("loading");
    slot("offline").hidden = Boolean(view);
    if (!view) {
      refresh = setTimeout(() => show(query, { history: entry, part, quiet: true }), 3000);
      return false;
    }
    pending = null;
    if (entry && (query !== own(location.search) || location.hash)) remember(entry, query);
    // On a Space the visitor's address bar belongs to the Hub's page, which takes its query from this message.
    if (query !== shown && parent !== window) parent.postMessage({ queryString: query }, "https://huggingface.co");
    shown = query;
    draw(view, part);
    keepLive();
    return true;
  }

  function keepLive() {
    if (document.querySelector("[data-live]")) refresh = setTimeout(update, 2000);
  }

  function announceForm() {
    if (document.body.dataset.form) window.dispatchEvent(new Event("site:form"));
  }

  function update() {
    if (pending) return;
    if (document.hidden) refresh = setTimeout(update, 2000);
    else show(shown, { part: "results", quiet: true });
  }

  function draw(view, part) {
    const focused = document.activeElement?.id;
    const scrolled = document.querySelector("#results .scroller")?.scrollLeft;
    const [old, fresh] = part ? [document.getElementById(part), view.getElementById(part)] : [];
    const samePage = document.title === view.title;
    for (const { id } of document.querySelectorAll(".site details[id][open]")) {
      if (samePage) view.getElementById(id)?.setAttribute("open", "");
    }
    const sameForm = document.body.dataset.form === view.body.dataset.form;
    // A form that comes or goes means that access has changed, which the rest of the page explains.
    if (old && fresh && sameForm) {
      // Leaving an unchanged part alone keeps the reader's selection.
      if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
      // Outside the part, these depend on the query too.
      for (const other of view.querySelectorAll("[data-follows]")) document.getElementById(other.id)?.replaceWith(other);
    } else {
      for (const name of ["top", "main"]) {
        slot(name).replaceChildren(...view.querySelector(`[data-slot=${name}]`).childNodes);
      }
      document.title = view.title;
    }
    document.body.dataset.form = view.body.dataset.form;
    if (!sameForm) announceForm();
    if (samePage && scrolled) document.querySelector("#results .scroller")?.scrollTo(scrolled, 0);
    fit();
    mirror();
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  function fit() {
    const table = document.querySelector("#ranking table");
    table?.parentNode.classList.toggle("fits", table.offsetWidth <= table.parentNode.clientWidth);
    table?.parentNode.style.setProperty("--pinned", `${table.querySelector(".model").offsetWidth + 12}px`);
    followPage();
  }

  function followPage() {
    const table = document.querySelector("#ranking:not(.fits) table");
    if (!table) return;
    const hidden = Math.min(-table.getBoundingClientRect().top, table.offsetHeight - table.tHead.offsetHeight);
    table.tHead.style.setProperty("--follow", `${Math.max(0, hidden)}px`);
  }

  function mirrors() {
    return forms.flatMap((form) => [...form.querySelectorAll("[data-mirrors]")]);
  }

  // A notice about a request shows its line in the queue, so that it never outlives the state that it tells of.
  function mirror() {
    for (const notice of mirrors()) {
      const copy = document.getElementById(notice.dataset.mirrors)?.cloneNode(true) ?? document.createElement("td");
      copy.querySelector("details")?.remove();
      for (const named of copy.querySelectorAll("[id]")) named.removeAttribute("id");
      if (notice.innerHTML !== copy.innerHTML) notice.replaceChildren(...copy.childNodes);
    }
  }

  function follow(query, { scroll, stay, line }) {
    change(stay === undefined ? "page" : "link", async () => {
      if (await show(query, { history: "pushState" })) arrive({ scroll, stay, line });
    });
  }

  async function activate(control) {
    if (changing && changing.kind !== "page") control = await afterChange(control);
    if (control.dataset.href) follow(own(control.dataset.href), { stay: "" });
    else follow(own(control.getAttribute("href")), control.dataset);
  }

  async function filter(control) {
    if (changing?.kind === "link") {
      const { value, checked } = control;
      control = Object.assign(await afterChange(control), { value, checked });
    }
    const turn = (typing = Symbol());
    change("filter", async () => {
      if (control.type !== "search") return show(queryOf(control.form), { history: "pushState" });
      // Only the results are redrawn, so that typing is never interrupted.
      pending?.abort();
      await new Promise((resolve) => setTimeout(resolve, 150));
      if (turn === typing) await show(queryOf(control.form), { history: "replaceState", part: "results" });
    });
  }

  function arrive({ scroll, stay, line }) {
    const listed = line && document.getElementById(line);
    if (listed) {
      listed.scrollIntoView({ block: "center" });
      return listed.querySelector("a").focus({ preventScroll: true });
    }
    const target = stay === undefined && document.querySelector(scroll ?? "[data-target]");
    if (target && target.id === "results") target.tabIndex = -1;
    if (target) reveal(target);
    else if (stay === undefined) window.scrollTo(0, 0);
    // The keyboard goes where the eye does.
    const landing = target && (target.matches("[tabindex]") ? target : target.querySelector(":scope > summary, [autofocus]"));
    if (landing) return landing.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
    (document.querySelector(".site [autofocus]") ?? document.getElementById("heading"))?.focus({ preventScroll: true });
  }

  function reveal(target) {
    if (target?.matches("details")) target.open = true;
    target?.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
  }

  async function copy(button) {
    const source = button.dataset.copy && document.querySelector(button.dataset.copy);
    const text = source ? source.textContent : location.origin + location.pathname + (shown === "?" ? "" : shown) + location.hash;
    button.dataset.label ??= button.textContent;
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP and some frames have no clipboard, so the text is offered ready to be copied by hand.
      document.getElementById("copy-by-hand")?.remove();
      const field = source || Object.assign(document.createElement("code"), { id: "copy-by-hand", textContent: text });
      if (!source) document.querySelector(".masthead").after(field);
      getSelection().selectAllChildren(field);
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = button.dataset.label), 2500);
  }

  // The grading box keeps its texts in the address's fragment, which has room for them and is sent to no server.
  function keepTexts(entry) {
    const form = document.querySelector("[data-keeps]");
    if (!form) return;
    const fields = new URLSearchParams(new FormData(form));
    const waiting = form.querySelector("[autofocus]");
    if (waiting && !waiting.value) fields.delete(waiting.name);
    shown = own(new URL(form.dataset.post, location.href).search);
    remember(entry, shown, `#${fields}`);
  }

  function restoreTexts() {
    const form = document.querySelector("[data-keeps]");
    const fields = new URLSearchParams(location.hash.slice(1));
    if (form && fields.has("stages")) return post(form, form.dataset.post, fields);
  }

  async function post(form, path, restored) {
    clearTimeout(saving);
    const body = JSON.stringify(Object.fromEntries(restored ?? new FormData(form)));
    document.body.classList.add("loading");
    const response = await fetch(path, { method: "POST", body }).catch(() => null);
    const text = (await response?.text().catch(() => "")) ?? "";
    document.body.classList.remove("loading");
    const view = parse(text);
    if (view) {
      draw(view);
      if (!restored) keepTexts("pushState");
      return arrive(form.dataset);
    }
    if (response?.ok) return show(shown);
    const json = text && response.headers.get("content-type")?.includes("json");
    form.querySelector("output").textContent = json ? JSON.parse(text).message.replaceAll("`", "") : "The board did not answer.";
  }

  function click(event) {
    const button = event.target.closest?.("[data-copy]");
    if (button) return copy(button);
    if (event.target.closest?.("[data-skip]")) {
      event.preventDefault();
      return document.getElementById("heading")?.focus();
    }
    const link = event.target.closest?.("a[href^='?']");
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    activate(link);
  }

  document.addEventListener("click", click);
  window.addEventListener("site:framed", ({ detail: form }) => {
    forms.push(form);
    form.addEventListener("click", click);
  });

  document.addEventListener("input", ({ target }) => {
    if (target.dataset?.href) activate(target);
    else if (target.form?.matches(".filters")) filter(target);
    else if (target.form?.matches("[data-keeps]")) {
      clearTimeout(saving);
      saving = setTimeout(keepTexts, 300, "replaceState");
    }
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches(".filters, .query, .unlock, [data-post]")) return;
    event.preventDefault();
    if (form.matches(".filters")) change("filter", () => show(queryOf(form), { history: "replaceState", part: "results" }));
    else if (form.matches(".query")) follow(queryOf(form), form.dataset);
    else post(form, form.dataset.post ?? "_site/unlock");
  });

  window.addEventListener("popstate", async ({ state }) => {
    typing = null;
    if (!(await show(own(location.search)))) return;
    await restoreTexts();
    if (!state) return;
    window.scrollTo(0, state.top);
    document.getElementById(state.focused)?.focus({ preventScroll: true });
  });
  window.addEventListener("scroll", followPage, { passive: true });
  window.addEventListener("resize", fit);
  document.fonts.addEventListener("loadingdone", fit);
  window.addEventListener("site:changed", () => {
    // The queue turns to the page that holds the new request.
    const row = mirrors()[0]?.dataset.mirrors.replace("state-", "");
    if (!row || !document.querySelector("[data-live]")) return update();
    const query = new URLSearchParams(shown);
    for (const name of ["p", "jobs"]) query.delete(name);
    query.set("row", row);
    show(own(query), { history: "replaceState", part: "results", quiet: true });
  });
  window.addEventListener("site:reload", () => show(shown));

  // Unlike Gradio's own page, this one scrolls inside the Hub's frame, so that headings can stick to its top.
  if (parent !== window) parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "https://huggingface.co");
  fit();
  announceForm();
  keepLive();
  restoreTexts();
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") reveal(document.querySelector("[data-target]"));
})();
