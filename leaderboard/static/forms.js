// Gradio draws the Upload and Request forms and nothing else, so it is loaded only once one of them is shown.
(() => {
  const holder = document.getElementById("site-forms");
  let loading;

  async function load() {
    holder.dataset.state = "loading";
    const [config] = await Promise.all([
      fetch("config").then((response) => (response.ok ? response.json() : Promise.reject(response))),
      import(holder.dataset.script),
    ]);
    window.gradio_config = config;
    // Embedded, it leaves the page's title and theme alone, and adds no header that would call the Hub.
    const options = { embed: true, container: false, info: false, eager: true, initial_height: "0px" };
    const parsed = document.createElement("template");
    parsed.innerHTML = "<gradio-app></gradio-app>";
    const app = parsed.content.firstChild;
    for (const [name, value] of Object.entries(options)) app.setAttribute(name, value);
    holder.append(app);
  }

  window.addEventListener("site:form", () => {
    loading ??= load().catch(() => (holder.dataset.state = "failed"));
  });
})();
