// Notes the time of each key press, and of each frame in which a chart, table or figure changed.
window.presses = [];
window.repaints = [];
window.chartFrames = 0;
let waiting = false;

function changed() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    repaints.push(performance.now());
  });
}

const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  if (this.canvas === document.querySelector("[data-testid=stMain] canvas")) chartFrames++;
  changed();
  return clear.apply(this, area);
};

const RESULTS = "[data-testid=stVegaLiteChart], [data-testid=stMetric], [data-testid=stHtml]";
new MutationObserver((changes) => {
  if (changes.some(({ target }) => (target.closest ? target : target.parentElement)?.closest(RESULTS))) changed();
}).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["d", "transform"] });

addEventListener("keydown", () => presses.push(performance.now()), true);

// Sweeps a slider to and fro at the screen's rate, and gives the main chart's repaints a second.
window.sweep = (range, seconds) =>
  new Promise((done) => {
    const [start, before, low, high] = [performance.now(), chartFrames, +range.min, +range.max];
    range.dispatchEvent(new PointerEvent("pointerdown"));
    const frame = () => {
      const elapsed = (performance.now() - start) / 1000;
      range.value = low + (high - low) * Math.abs(((elapsed * 2.3) % 2) - 1);
      range.dispatchEvent(new Event("input"));
      if (elapsed < seconds) return requestAnimationFrame(frame);
      range.dispatchEvent(new PointerEvent("pointerup"));
      done((chartFrames - before) / elapsed);
    };
    frame();
  });

// What the server still owes the page. Quiet alone is no proof of rest: a stalled machine is quiet too.
let [askedAt, heardAt, pressed] = [0, 0, false];
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  askedAt = performance.now();
  this.onHeard ??= (this.addEventListener("message", () => (heardAt = performance.now())), true);
  return send.call(this, data);
};
addEventListener("pointerdown", () => (pressed = true), true);
addEventListener("pointerup", () => (pressed = false), true);
// Some requests get no answer, such as one for a fragment that has gone.
const LONGEST_SILENCE_MS = 5000;
window.busyAt = () => {
  const isUnanswered = askedAt > heardAt && performance.now() - askedAt < LONGEST_SILENCE_MS;
  const isLoading = document.querySelector("[data-testid=stSkeleton]");
  const owesChecks = !pressed && document.querySelector(".st-key-verdict-pending");
  const isBusy = isUnanswered || isLoading || (owesChecks && performance.now() - heardAt < LONGEST_SILENCE_MS);
  return isBusy ? performance.now() : Math.max(heardAt, repaints.at(-1) ?? 0);
};
