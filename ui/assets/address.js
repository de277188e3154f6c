// Keeps the address bar on the current scene, and asks before unsaved work is closed.
// Browsers limit how often the address may change, so it waits for the slider to rest.
export default function ({ data }) {
  const path = location.pathname;
  clearTimeout(window.fitlineAddress);
  window.fitlineAddress = setTimeout(() => {
    if (location.pathname === path) history.replaceState(history.state, "", path + data.query);
  }, 300);
  window.onbeforeunload = data.unsaved ? (event) => event.preventDefault() : null;
}
