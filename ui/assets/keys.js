// The usual keys press Undo and Redo. A box with unfinished typing keeps them for its own text.
function isTyping(element) {
  const isText = element.matches?.("textarea, input:is([type=text], [type=number], :not([type]))");
  return isText && element.role !== "combobox" && element === window.fitlineTypedIn;
}

export default function () {
  if (window.fitlineKeys) return;
  window.fitlineKeys = true;
  // Only a click may ask for the full screen, so Python cannot. Leaving it, as Escape does, stops presenting.
  addEventListener("click", ({ target }) => {
    if (target.closest(".st-key-present-on button")) document.documentElement.requestFullscreen?.().catch(() => {});
    if (target.closest(".st-key-present-off button") && document.fullscreenElement) {
      window.fitlineLeaving = true;
      document.exitFullscreen();
    }
  });
  addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement && !window.fitlineLeaving) document.querySelector(".st-key-present-off button")?.click();
    window.fitlineLeaving = false;
  });
  addEventListener("input", (event) => (window.fitlineTypedIn = event.composedPath()[0]), true);
  addEventListener(
    "keydown",
    (event) => {
      const target = event.composedPath()[0];
      if (event.key === "Enter" && target.tagName === "INPUT") window.fitlineTypedIn = null;
      if (!(event.ctrlKey || event.metaKey) || event.altKey || isTyping(target)) return;
      // By position where the layout's letters are not Latin.
      const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.slice(3).toLowerCase();
      const action = { z: event.shiftKey ? "redo" : "undo", y: event.ctrlKey && "redo" }[key];
      if (!action) return;
      event.preventDefault();
      if (target.role === "combobox") target.blur(); // or it would go on showing the undone choice
      document.querySelector(`.st-key-${action} button`)?.click();
    },
    true,
  );
}
