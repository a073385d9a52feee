// Before anything is drawn. The Hub passes its own theme as `__theme`.
(() => {
  const asked = new URLSearchParams(location.search).get("__theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => document.body.classList.toggle("dark", asked === "dark" || (asked !== "light" && system.matches));
  system.addEventListener("change", apply);
  apply();
})();
