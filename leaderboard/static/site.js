// The address holds a view's whole state. Links and forms change the address, and the server renders the view.
(() => {
  const slot = (name) => document.getElementById(`site-${name}`);
  const theme = new URLSearchParams(location.search).get("__theme");
  let shown = own(location.search);
  let pending, refresh, typing;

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
    if (entry && query !== own(location.search)) {
      const themed = theme ? `${query}${query === "?" ? "" : "&"}__theme=${encodeURIComponent(theme)}` : query;
      history[entry](null, "", location.pathname + themed);
    }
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
    if (old && fresh) {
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
    const sameForm = document.body.dataset.form === view.body.dataset.form;
    document.body.dataset.form = view.body.dataset.form;
    if (!sameForm) announceForm();
    if (samePage && scrolled) document.querySelector("#results .scroller")?.scrollTo(scrolled, 0);
    fit();
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  function fit() {
    const table = document.querySelector("#ranking table");
    table?.parentNode.classList.toggle("fits", table.offsetWidth <= table.parentNode.clientWidth);
  }

  async function follow(query, { scroll, stay }) {
    clearTimeout(typing);
    if (await show(query, { history: "pushState" })) arrive({ scroll, stay });
  }

  function arrive({ scroll, stay }) {
    const target = stay === undefined && document.querySelector(scroll ?? "[data-target]");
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
    const text = source ? source.textContent : location.origin + location.pathname + (shown === "?" ? "" : shown);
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

  async function post(form, path) {
    const body = JSON.stringify(Object.fromEntries(new FormData(form)));
    document.body.classList.add("loading");
    const response = await fetch(path, { method: "POST", body }).catch(() => null);
    const text = (await response?.text().catch(() => "")) ?? "";
    document.body.classList.remove("loading");
    const view = parse(text);
    if (view) {
      draw(view);
      return arrive(form.dataset);
    }
    if (response?.ok) return show(shown);
    const json = text && response.headers.get("content-type")?.includes("json");
    form.querySelector("output").textContent = json ? JSON.parse(text).message : "The board did not answer.";
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest?.("[data-copy]");
    if (button) return copy(button);
    if (event.target.closest?.("[data-skip]")) {
      event.preventDefault();
      return document.getElementById("heading")?.focus();
    }
    const link = event.target.closest?.("a[href^='?']");
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    follow(own(link.getAttribute("href")), link.dataset);
  });

  document.addEventListener("input", ({ target }) => {
    if (target.dataset?.href) return follow(own(target.dataset.href), { stay: "" });
    if (!target.form?.matches(".filters")) return;
    clearTimeout(typing);
    if (target.type !== "search") return show(queryOf(target.form), { history: "pushState" });
    // Only the results are redrawn, so that typing is never interrupted.
    pending?.abort();
    typing = setTimeout(() => show(queryOf(target.form), { history: "replaceState", part: "results" }), 150);
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches(".filters, .query, .unlock, [data-post]")) return;
    event.preventDefault();
    if (form.matches(".filters")) show(queryOf(form), { history: "replaceState", part: "results" });
    else if (form.matches(".query")) follow(queryOf(form), form.dataset);
    else post(form, form.dataset.post ?? "_site/unlock");
  });

  window.addEventListener("popstate", () => show(own(location.search)));
  window.addEventListener("resize", fit);
  document.fonts.addEventListener("loadingdone", fit);
  window.addEventListener("site:changed", update);
  window.addEventListener("site:reload", () => show(shown));

  // Unlike Gradio's own page, this one scrolls inside the Hub's frame, so that headings can stick to its top.
  if (parent !== window) parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "https://huggingface.co");
  fit();
  announceForm();
  keepLive();
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") reveal(document.querySelector("[data-target]"));
})();
