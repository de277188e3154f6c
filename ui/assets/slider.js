// Reports while it is dragged. One value is in flight at a time, and Python acknowledges it only after
// the charts: sending every event would starve the page.
const STOPS = 400;
const GIVE_UP_MS = 8000;
const FRAME_MS = 45;
const DAY_MS = 864e5;

export default function ({ parentElement: root, data, setStateValue }) {
  const slider = (root.slider ??= build(root));
  slider.update(data, (move) => setStateValue("move", move));
}

function build(root) {
  const [label, box, range, player] = ["label", ".typed", ".range", ".player"].map((s) => root.querySelector(s));
  const play = player.querySelector(".play");
  let data, report, value, sent, inFlight, timer, dragging, playing;

  const clamp = (x) => Math.min(Math.max(x, data.low), data.high);
  const tidy = (x, digits) => Number(x.toPrecision(digits));
  const share = (x) =>
    data.log ? Math.log(x / data.low) / Math.log(data.high / data.low) : (x - data.low) / (data.high - data.low);
  const text = (x) =>
    data.date ? new Date(x * DAY_MS).toISOString().slice(0, 10) : String(tidy(x, data.log ? 4 : data.digits));

  function show(moveThumb) {
    if (moveThumb) range.value = data.log ? share(value) * STOPS : value;
    if (root.activeElement !== box || moveThumb) box.value = text(value);
    range.setAttribute("aria-valuetext", text(value));
    range.style.setProperty("--filled", `${100 * share(value)}%`);
    play.textContent = playing ? "Pause" : "Play";
  }

  function send() {
    if (inFlight || value === sent) return;
    sent = value;
    inFlight = Math.random();
    report({ value, ticket: inFlight });
    clearTimeout(timer);
    timer = setTimeout(() => ((inFlight = null), send()), GIVE_UP_MS);
  }

  function set(next, moveThumb = true) {
    if (Number.isFinite(next)) value = clamp(next);
    show(moveThumb);
    send();
  }

  function advance() {
    playing &&= value < data.high && range.isConnected;
    // Slow at first, where the steps are large.
    if (playing && !inFlight) set(value + data.step * (1 + Math.floor(value / 60)));
    if (playing) setTimeout(advance, value < 12 ? 6 * FRAME_MS : FRAME_MS);
    else show(false);
  }

  range.oninput = () => {
    const at = range.valueAsNumber;
    playing = false;
    set(data.log ? tidy(data.low * (data.high / data.low) ** (at / STOPS), 3) : at, false);
  };
  range.onpointerdown = () => (dragging = true);
  range.onpointerup = range.onpointercancel = range.onblur = () => (dragging = false);
  box.onchange = () => {
    const typed = data.date ? box.valueAsNumber / DAY_MS : Number(box.value.replace(",", ".").trim() || NaN);
    set(data.whole ? Math.round(typed) : typed);
  };
  player.querySelector(".back").onclick = () => ((playing = false), set(value - data.step));
  player.querySelector(".forward").onclick = () => ((playing = false), set(value + data.step));
  play.onclick = () => {
    playing = !playing;
    if (playing && value >= data.high) set(data.low);
    advance();
  };

  function update(next, nextReport) {
    const looks = (each) => JSON.stringify({ ...each, value: 0, ticket: 0 });
    const restyled = looks(next) !== looks(data);
    [data, report] = [next, nextReport];
    if (restyled) style();

    const answered = Boolean(inFlight) && data.ticket === inFlight;
    if (answered) inFlight = null;
    if (inFlight) return;
    if (answered && value !== sent) return send();
    if (dragging || (root.activeElement === box && data.value === value)) return;
    const moved = data.value !== value;
    value = sent = data.value;
    if (moved || restyled) show(moved || !data.log);
  }

  function style() {
    label.textContent = data.label;
    label.title = data.help || data.label;
    label.classList.toggle("explained", Boolean(data.help));
    range.setAttribute("aria-label", data.label);
    box.setAttribute("aria-label", `${data.label}, typed`);
    box.type = data.date ? "date" : "text";
    player.hidden = !data.playable;
    range.style.setProperty("--accent", data.colour || "var(--st-primary-color)");
    const [min, max, step] = data.log ? [0, STOPS, 2] : [data.low, data.high, data.step];
    Object.assign(range, { min, max, step });
  }

  return { update };
}
