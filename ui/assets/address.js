// Keeps the address bar on the current scene, scrolls to the tabs on request, and asks before
// unsaved work is closed.
// Browsers limit how often the address may change, so it waits for the slider to rest.
export default function ({ data }) {
  const path = location.pathname;
  clearTimeout(window.fitlineAddress);
  window.fitlineAddress = setTimeout(() => {
    if (location.pathname === path) history.replaceState(history.state, "", path + data.query);
  }, 300);
  if (data.scrolls > (window.fitlineScrolls ?? 0)) {
    setTimeout(() => document.querySelector("[data-testid=stTabs]")?.scrollIntoView({ behavior: "smooth" }), 400);
  }
  window.fitlineScrolls = data.scrolls;
  window.onbeforeunload = data.unsaved ? (event) => event.preventDefault() : null;
}
