// Lets a mouse or a finger drag a point of the main chart. It only reports where to: Python fits and draws.
const REACH_PIXELS = { mouse: 12, touch: 26 };

export default function ({ parentElement: root, data, setStateValue }) {
  const dragger = (root.dragger ??= build(root.host));
  dragger.update(data, (move) => setStateValue("move", move));
}

function build(host) {
  let data, report, held, unsent, last, owesRest;
  const courier = courierFor(host, (wasLost) => ((unsent ??= wasLost ? last : null), send()));
  const chartAt = (event) => event.target.closest?.(".st-key-stage-main");
  // Vega draws the plot's area, without the axes, as the first background.
  const plotOf = (chart) => chart?.querySelector("svg.marks .background")?.getBoundingClientRect();
  const share = (value, [low, high]) => (value - low) / (high - low);
  const valueAt = (part, [low, high]) => low + Math.min(Math.max(part, 0), 1) * (high - low);

  function pointNear(chart, { clientX, clientY }, kind) {
    const plot = plotOf(chart);
    let [nearest, least] = [null, REACH_PIXELS[kind] ?? REACH_PIXELS.touch];
    for (const [row, x, y] of plot ? data.points : []) {
      const right = plot.left + plot.width * share(x, data.x) - clientX;
      const down = plot.bottom - plot.height * share(y, data.y) - clientY;
      const distance = Math.hypot(right, down);
      if (distance < least) [nearest, least] = [{ row, right, down }, distance];
    }
    return nearest;
  }

  function send() {
    if (unsent) {
      if (courier.send(report, unsent)) [last, unsent, owesRest] = [unsent, null, true];
    } else if (owesRest && !held && courier.send(report, { rest: true })) {
      [last, owesRest] = [null, false];
    }
  }

  const listening = new AbortController();
  function on(type, listener) {
    const whileShown = (event) => (host.isConnected ? listener(event, chartAt(event)) : listening.abort());
    document.addEventListener(type, whileShown, { signal: listening.signal, passive: false, capture: true });
  }

  // A finger on a point drags it, and anywhere else it scrolls the page.
  on("touchstart", (event, chart) => pointNear(chart, event.touches[0], "touch") && event.preventDefault());
  on("pointerdown", (event, chart) => {
    const point = event.button === 0 && !held && pointNear(chart, event, event.pointerType);
    if (!point) return;
    event.preventDefault();
    held = { ...point, chart, pointer: event.pointerId, gesture: Math.random() };
    chart.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event, chart) => {
    if (chart) chart.dataset.grip = held ? "held" : pointNear(chart, event, event.pointerType) ? "near" : "";
    const plot = held?.pointer === event.pointerId && plotOf(held.chart);
    if (!plot) return;
    const x = valueAt((event.clientX + held.right - plot.left) / plot.width, data.x);
    const y = valueAt((plot.bottom - event.clientY - held.down) / plot.height, data.y);
    unsent = { row: held.row, x, y, gesture: held.gesture };
    send();
  });
  for (const type of ["pointerup", "pointercancel"]) {
    on(type, (event) => {
      if (held?.pointer !== event.pointerId) return;
      held.chart.dataset.grip = "near";
      held = null;
      send();
    });
  }

  return {
    update(next, nextReport) {
      [data, report] = [next, nextReport];
      if (courier.isAnsweredBy(data)) send();
    },
  };
}
