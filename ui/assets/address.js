// Keeps the address bar on the current scene, remembers the tab's work, scrolls to the tabs on request,
// and asks before work that is not on disk is closed.
// Browsers limit how often the address may change, so during a drag it waits for the slider to rest.
function remember(name, value) {
  try {
    sessionStorage[name] = localStorage[name] = value;
  } catch {
    // A browser that refuses cookies refuses this too, and the page says so.
  }
}

export default function ({ data }) {
  const path = location.pathname;
  const rememberAddress = () => remember("fitlineAddress", location.pathname + location.search);
  remember("fitlineTab", JSON.stringify(data.tab));
  rememberAddress();
  clearTimeout(window.fitlineAddress);
  window.fitlineAddress = setTimeout(() => {
    if (location.pathname !== path) return;
    history.replaceState(history.state, "", path + data.query);
    rememberAddress();
  }, data.dragging ? 300 : 0);
  if (data.scrolls > (window.fitlineScrolls ?? 0)) {
    setTimeout(() => document.querySelector("[data-testid=stTabs]")?.scrollIntoView({ behavior: "smooth" }), 400);
  }
  window.fitlineScrolls = data.scrolls;
  window.onbeforeunload = data.unsaved ? (event) => event.preventDefault() : null;
}
