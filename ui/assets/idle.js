// Tells the server when nobody has touched the page for a while, and when somebody is back. See resting.py.
const SIGNS = ["pointermove", "pointerdown", "keydown", "wheel", "focus"];
const LOOK_MS = 1000;

export default function ({ data, setStateValue }) {
  const watch = (window.fitlineIdle ??= { since: Date.now(), isIdle: false });
  const tell = (isIdle) => watch.isIdle !== isIdle && setStateValue("idle", (watch.isIdle = isIdle));
  const touched = () => ((watch.since = Date.now()), tell(false));
  const timer = setInterval(() => {
    if (document.querySelector("[data-test-script-state=running], .fl-busy")) watch.since = Date.now();
    if (Date.now() - watch.since > 1000 * data.seconds) tell(true);
  }, LOOK_MS);
  for (const sign of SIGNS) addEventListener(sign, touched, { capture: true, passive: true });
  return () => {
    clearInterval(timer);
    for (const sign of SIGNS) removeEventListener(sign, touched, true);
    watch.since = Date.now();
  };
}
