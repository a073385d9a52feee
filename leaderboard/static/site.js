// The address holds a view's whole state. Links and forms change the address, and the server renders the view.
(() => {
  const slot = (name) => document.getElementById(`site-${name}`);
  let shown = location.search;
  let pending, refresh, typing;

  async function show(query, { history: entry, part } = {}) {
    pending?.abort();
    clearTimeout(refresh);
    const { signal } = (pending = new AbortController());
    let view;
    try {
      const response = await fetch(`_site/view${query}`, { signal, cache: "no-store" });
      view = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!view.querySelector("[data-slot=main]")) throw new Error(`status ${response.status}`);
    } catch {
      if (signal.aborted) return;
      slot("offline").hidden = false;
      refresh = setTimeout(() => show(query, { history: entry, part }), 3000);
      return;
    }
    pending = null;
    slot("offline").hidden = true;
    if (entry && query !== location.search) history[entry](null, "", location.pathname + query);
    shown = query;
    draw(view, part);
    if (document.querySelector("[data-live]")) refresh = setTimeout(update, 2000);
  }

  function update() {
    if (pending) return;
    if (document.hidden) refresh = setTimeout(update, 2000);
    else show(shown, { part: "results" });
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
    } else {
      for (const name of ["top", "main"]) {
        slot(name).replaceChildren(...view.querySelector(`[data-slot=${name}]`).childNodes);
      }
      document.title = view.title;
    }
    // `trigger` comes from Gradio. The request form listens, to preselect the suite that the visitor came from.
    if (!samePage && view.body.dataset.form === "request") trigger("select");
    document.body.dataset.form = view.body.dataset.form;
    if (samePage && scrolled) document.querySelector("#results .scroller")?.scrollTo(scrolled, 0);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  function queryOf(form) {
    return `?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""))}`;
  }

  document.addEventListener("click", async (event) => {
    const link = event.target.closest?.("a[href^='?']");
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    clearTimeout(typing);
    await show(link.getAttribute("href"), { history: "pushState" });
    const target = document.querySelector(link.dataset.scroll ?? "[data-target]");
    if (target) target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
    else if (!("stay" in link.dataset)) window.scrollTo(0, 0);
    if (document.activeElement === document.body) document.getElementById("heading")?.focus({ preventScroll: true });
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.form?.matches(".filters")) return;
    clearTimeout(typing);
    if (target.type !== "search") return show(queryOf(target.form), { history: "pushState" });
    // Only the results are redrawn, so that typing is never interrupted.
    typing = setTimeout(() => show(queryOf(target.form), { history: "replaceState", part: "results" }), 150);
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches(".filters, .unlock")) return;
    event.preventDefault();
    if (form.matches(".filters")) return show(queryOf(form), { history: "replaceState", part: "results" });
    const body = JSON.stringify({ token: form.elements.token.value });
    const response = await fetch("_site/unlock", { method: "POST", body }).catch(() => null);
    if (response?.ok) return show(shown);
    form.querySelector("output").textContent = response ? (await response.json()).message : "The board did not answer.";
  });

  window.addEventListener("popstate", () => show(location.search));
  window.addEventListener("site:changed", update);

  // Gradio mounts the slots one by one, and this script belongs to the first.
  (function start() {
    if (slot("top") && slot("main")) show(shown).then(() => document.querySelector("[data-target]")?.scrollIntoView());
    else requestAnimationFrame(start);
  })();
})();
