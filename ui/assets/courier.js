// Carries the moves of a control that acts while it is dragged. It is put before that control's script.
// The whole page has one move in flight at a time, and Python acknowledges it only after the charts. Sending
// every event would starve the page, and a second run would discard the first one's unsent acknowledgement.
const GIVE_UP_MS = 8000;
const WATCH_MS = 100;
const TURNING_MS = 500;

const isRunning = () => Boolean(document.querySelector("[data-test-script-state=running]"));

// A move belongs to the page that is being left, so none is sent between a click on a link and the end of its run.
function wholePage() {
  const page = { isBusy: false, waiting: new Set(), linkFollowedAt: null };
  addEventListener("click", ({ target }) => target.closest?.("a") && (page.linkFollowedAt = performance.now()), true);
  page.isTurning = () => {
    if (performance.now() - page.linkFollowedAt > TURNING_MS && !isRunning()) page.linkFollowedAt = null;
    return page.linkFollowedAt !== null;
  };
  setInterval(page.isTurning, WATCH_MS);
  return page;
}

// `retry(wasLost)` is called when a control that had to wait, or that got no answer, should send again.
function courierFor(element, retry) {
  const page = (window.fitlineCourier ??= wholePage());
  let ticket, watch;

  function release(pauseSeconds = 0) {
    clearInterval(watch);
    ticket = null;
    if (pauseSeconds) setTimeout(letOthersSend, 1000 * pauseSeconds);
    else letOthersSend();
  }

  function letOthersSend() {
    page.isBusy = false;
    const waiting = [...page.waiting];
    page.waiting.clear();
    for (const each of waiting) each(false);
  }

  return {
    isInFlight: () => Boolean(ticket),

    // Whether the move was sent.
    send(report, move) {
      if (page.isBusy) {
        if (!ticket) page.waiting.add(retry);
        return false;
      }
      if (!element.isConnected) return false;
      if (page.isTurning()) {
        setTimeout(retry, WATCH_MS, false);
        return false;
      }
      let due = performance.now() + GIVE_UP_MS;
      page.isBusy = true;
      ticket = Math.random();
      report({ ...move, ticket });
      watch = setInterval(() => {
        if (isRunning()) due = performance.now() + GIVE_UP_MS;
        if (element.isConnected && performance.now() < due) return;
        release();
        retry(true);
      }, WATCH_MS);
      return true;
    },

    // Whether this is the answer to the move in flight. A crowded server asks for a pause: see pacing.py.
    isAnsweredBy(answer) {
      if (!ticket || answer.ticket !== ticket) return false;
      release(answer.pause);
      return true;
    },
  };
}
