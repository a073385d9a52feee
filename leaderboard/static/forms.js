// The Upload and Request forms are Gradio pages. Each is framed once it is first shown, and then kept with its contents.
(() => {
  const holder = document.getElementById("site-forms");

  function open(name) {
    delete holder.dataset.state;
    const frame = Object.assign(document.createElement("iframe"), { id: `${name}-frame`, title: `The ${name} form` });
    frame.src = `${name}-form?__theme=${document.body.classList.contains("dark") ? "dark" : "light"}`;
    frame.addEventListener("load", () => {
      if (frame.contentDocument?.querySelector("script")) return;
      holder.dataset.state = "failed";
      frame.remove();
    });
    frame.addEventListener("site:drawn", () => adopt(frame, name), { once: true });
    holder.append(frame);
  }

  function adopt(frame, name) {
    const inner = frame.contentWindow;
    const form = inner.document.getElementById(`${name}-form`);
    if (!form) return setTimeout(adopt, 20, frame, name);
    new inner.ResizeObserver(() => (frame.style.height = `${form.offsetHeight + 8}px`)).observe(form);
    // A refused call means that access was lost. The page then says so, and how to get it back.
    new inner.PerformanceObserver((calls) => {
      const refused = calls.getEntries().some(({ responseStatus }) => [401, 403].includes(responseStatus));
      if (refused) window.dispatchEvent(new Event("site:reload"));
    }).observe({ type: "resource" });
    window.dispatchEvent(new CustomEvent("site:framed", { detail: inner.document }));
    frame.classList.add("drawn");
    inner.dispatchEvent(new Event("site:form"));
  }

  window.addEventListener("site:form", () => {
    const name = document.body.dataset.form;
    const frame = document.getElementById(`${name}-frame`);
    if (frame) frame.contentWindow.dispatchEvent(new Event("site:form"));
    else open(name);
  });
})();
