// The address after # holds the filters, so Back works and a view of the cases can be linked to.
const form = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")].map((element) => ({
  element,
  answers: new URLSearchParams(element.dataset.filters),
  text: element.querySelector(".asked").textContent.toLowerCase(),
}));

function apply() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const filters = [...asked].filter(([name, value]) => value && name !== "q");
  const words = (asked.get("q") ?? "").trim().toLowerCase();
  for (const { element, answers, text } of cases) {
    element.hidden = !text.includes(words) || !filters.every(([name, value]) => answers.getAll(name).includes(value));
  }
  for (const field of form.elements) field.value = asked.get(field.name) ?? "";
  const shown = cases.filter(({ element }) => !element.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${cases.length} evaluations`;
}

function goToCases() {
  apply();
  document.getElementById("cases").focus({ preventScroll: true });
  document.getElementById("cases").scrollIntoView();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
  apply();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.hash);
  goToCases();
});
window.addEventListener("hashchange", apply);
form.hidden = false;
if (location.hash) goToCases();
else apply();
