// Reports while it is dragged, through courier.js. Typed text is read in Python, never here.
const STOPS = 400;
const FRAME_MS = 45;
const PAUSE_MS = 700;
const DAY_MS = 864e5;
const SHORT_DIGITS = 9;
const PRESSES = ["pointerdown", "click"];

export default function ({ parentElement: root, data, setStateValue }) {
  const slider = (root.slider ??= build(root));
  slider.update(data, (move) => setStateValue("move", move));
}

function build(root) {
  const [label, box, range, player] = ["label", ".typed", ".range", ".player"].map((s) => root.querySelector(s));
  const play = player.querySelector(".play");
  const message = root.querySelector(".message");
  let data, report, value, sent, dragging, playing;
  let gesture, movedAt, restTimer, playTimer, owesRest;
  let unsentText, textInFlight, typedValue, editing;
  const courier = courierFor(range, (wasLost) => {
    if (wasLost && textInFlight) unsentText ??= box.value;
    else if (wasLost) sent = undefined;
    send();
  });

  const clamp = (x) => Math.min(Math.max(x, data.low), data.high);
  const tidy = (x, digits) => Number(x.toPrecision(digits));
  const share = (x) =>
    data.log ? Math.log(x / data.low) / Math.log(data.high / data.low) : (x - data.low) / (data.high - data.low);

  function text(x) {
    if (data.date) {
      const moment = new Date(Math.round((x * DAY_MS) / 1000) * 1000);
      return moment.toISOString().slice(0, 19).replace("T", " ").replace(" 00:00:00", "");
    }
    // Only a calculated value is rounded, and never in its whole part.
    if (x === typedValue || x === tidy(x, SHORT_DIGITS)) return String(x);
    const wholeDigits = Math.min(Math.ceil(Math.log10(Math.abs(x))), 15);
    return String(tidy(x, Math.max(data.digits, wholeDigits)));
  }

  function show(moveThumb) {
    if (moveThumb) range.value = data.log ? share(value) * STOPS : value;
    if (!editing) box.value = text(value);
    box.style.width = `calc(${box.value.length}ch + 16px)`;
    range.setAttribute("aria-valuetext", text(value));
    range.style.setProperty("--filled", `${100 * share(clamp(value))}%`);
    play.textContent = playing ? "Pause" : "Play";
  }

  function send() {
    if (value === sent && unsentText === undefined) return;
    const isText = unsentText !== undefined;
    if (!courier.send(report, isText ? { typed: unsentText } : { value, gesture })) return;
    [sent, textInFlight, unsentText] = [value, isText, undefined];
  }

  // Work that would slow a drag, such as the checks, is done in one more run when it is over.
  function rest(delay) {
    clearTimeout(restTimer);
    restTimer = setTimeout(() => {
      if (!owesRest || dragging || playing || !range.isConnected) return;
      if (value !== sent || !courier.send(report, { rest: true })) return rest(FRAME_MS);
      owesRest = textInFlight = false;
    }, delay);
  }

  function set(next, moveThumb = true) {
    // One drag, one Play or one run of key presses is one step to undo.
    if (!dragging && !playing && !(performance.now() - movedAt < PAUSE_MS)) gesture = Math.random();
    movedAt = performance.now();
    owesRest = true;
    rest(PAUSE_MS);
    value = clamp(next);
    unsentText = undefined;
    editing = false;
    message.textContent = "";
    show(moveThumb);
    send();
  }

  function advance() {
    playing &&= value < data.high && range.isConnected;
    // Slow at first, where the steps are large.
    if (playing && value === sent && !courier.isInFlight()) set(value + data.step * (1 + Math.floor(value / 60)));
    if (playing) playTimer = setTimeout(advance, value < 12 ? 6 * FRAME_MS : FRAME_MS);
    else pause();
  }

  function pause() {
    playing = false;
    clearTimeout(playTimer);
    for (const type of PRESSES) removeEventListener(type, pauseForButton, true);
    show(false);
  }

  // Reset, Undo, a prompt or a link sets the scene, and Play would run on over it.
  function pauseForButton(event) {
    if (event.target.closest?.("a, button:not([role=tab])")) pause();
  }

  range.oninput = () => {
    const at = range.valueAsNumber;
    playing = false;
    set(data.log ? tidy(data.low * (data.high / data.low) ** (at / STOPS), 3) : at, false);
  };
  range.onpointerdown = () => ((dragging = true), (gesture = Math.random()));
  range.onpointerup = range.onpointercancel = range.onblur = () => ((dragging = false), rest(0));
  box.oninput = () => (editing = true);
  box.onblur = () => (editing = false);
  box.onchange = () => {
    playing = editing = false;
    unsentText = box.value;
    send();
  };
  player.querySelector(".back").onclick = () => ((playing = false), set(value - data.step));
  player.querySelector(".forward").onclick = () => ((playing = false), set(value + data.step));
  play.onclick = () => {
    playing = !playing;
    clearTimeout(playTimer);
    gesture = Math.random();
    if (playing && value >= data.high) set(data.low);
    if (playing) for (const type of PRESSES) addEventListener(type, pauseForButton, true);
    advance();
  };

  function update(next, nextReport) {
    const looks = (each) => JSON.stringify({ ...each, value: 0, ticket: 0, pause: 0, message: 0 });
    const restyled = looks(next) !== looks(data);
    [data, report] = [next, nextReport];
    if (restyled) style();

    const answered = courier.isAnsweredBy(data);
    if (courier.isInFlight()) return;
    if (value !== sent || unsentText !== undefined) return send();
    if (dragging) return;
    const read = answered && textInFlight;
    const moved = data.value !== value;
    value = sent = data.value;
    if (read) typedValue = value;
    if (read || moved) message.textContent = read ? data.message : "";
    if (read || moved || restyled) show(true);
  }

  function style() {
    label.textContent = data.label;
    label.title = data.help || data.label;
    label.classList.toggle("explained", Boolean(data.help));
    range.setAttribute("aria-label", data.label);
    box.setAttribute("aria-label", `${data.label}, typed`);
    player.hidden = !data.playable;
    range.style.setProperty("--accent", data.colour || "var(--st-primary-color)");
    const [min, max, step] = data.log ? [0, STOPS, 2] : [data.low, data.high, data.step];
    Object.assign(range, { min, max, step });
  }

  return { update };
}
