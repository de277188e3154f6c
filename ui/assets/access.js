// What a keyboard and a screen reader need, and Streamlit leaves out: focus that follows the user into a menu
// and survives a redraw, and tabs that are tied to their contents.
// It looks a few times a second. Observing the page would run at every step of a drag.
const LOOK_MS = 120;
const MENU = "[data-testid=stPopoverBody]";
const OPENER = "[data-testid=stPopoverButton]";
const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";

let focused = null; // the element, its name, and what stood around it
let menu = null; // its button, and whether focus still has to enter

const isShown = (element) => element.isConnected && !element.disabled && element.checkVisibility();
const nameOf = (element) => `${element.tagName} ${element.ariaLabel ?? element.textContent}`;
const isHelp = (element) => element.closest("[data-testid=stTooltipIcon]:not(:has([data-testid^=stBaseButton]))");
const focus = (element) => element?.focus({ preventScroll: true });

// In the order of the Tab key. A slider's controls are in its shadow root.
function controlsIn(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    if (element.shadowRoot) return controlsIn(element.shadowRoot);
    return element.matches(CONTROLS) && element.tabIndex >= 0 && isShown(element) ? [element] : [];
  });
}

function remember(event) {
  const path = event.composedPath().filter((each) => each instanceof Element);
  const opener = event.target.closest?.(MENU) && menu?.opener;
  if (path.length) focused = { element: path[0], name: nameOf(path[0]), around: path.slice(1), opener };
}

// To the control that took its place, or else to its menu's button, or else to the nearest control.
function restoreFocus() {
  if (!focused || isShown(focused.element)) return;
  const active = document.activeElement;
  if (active !== document.body && active !== focused.element) return;
  const { name, around, opener } = focused;
  focused = null;
  if (opener && !around.some((each) => each.matches(MENU) && isShown(each))) return focus(successorOf(opener));
  const nearby = around.filter(isShown).map(controlsIn);
  const same = nearby.flat().find((each) => nameOf(each) === name);
  focus(same ?? nearby.flat().find((each) => !isHelp(each)));
}

function successorOf(opener) {
  return [...document.querySelectorAll(OPENER)].find((each) => each === opener || nameOf(each) === nameOf(opener));
}

// A menu's contents arrive after it opens. A finger gets the menu itself, since a box would call up a keyboard.
function enterMenu() {
  const body = menu?.waits && document.querySelector(MENU);
  if (!body) return;
  body.tabIndex = -1;
  const active = document.activeElement;
  if (body.contains(active) && active !== body) return (menu.waits = false);
  const first = menu.byKey && controlsIn(body).find((each) => !isHelp(each));
  focus(first || body);
  menu.waits = menu.byKey && !first;
}

// A menu stands at the end of the page, so Tab would leave it for nowhere.
function circleInMenu(event) {
  const body = event.key === "Tab" && event.target.closest?.(MENU);
  if (!body) return;
  const controls = controlsIn(body);
  const [edge, other] = event.shiftKey ? [controls[0], controls.at(-1)] : [controls.at(-1), controls[0]];
  const here = event.composedPath()[0];
  if (here !== edge && !(here === body && event.shiftKey)) return;
  event.preventDefault();
  other?.focus();
}

// The contents stand below Streamlit's own panels, which are empty and hidden: see `tabs` in show.py.
function tieTabs() {
  const panels = [...document.querySelectorAll("[class*=st-key-panel-]")];
  const tabs = document.querySelectorAll("[role=tab][aria-selected=true]");
  for (const former of document.querySelectorAll("[id^=fl-panel-]:not([class*=st-key-panel-])")) {
    for (const name of ["id", "role", "aria-labelledby", "tabindex"]) former.removeAttribute(name);
  }
  panels.slice(0, tabs.length).forEach((panel, at) => {
    setAttributes(panel, { id: `fl-panel-${at}`, role: "tabpanel", "aria-labelledby": tabs[at].id, tabindex: "0" });
    setAttributes(tabs[at], { "aria-controls": panel.id });
  });
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

function noteOpening(event) {
  const opener = event.target.closest?.(OPENER);
  if (opener) menu = { opener, waits: opener.ariaExpanded !== "true", byKey: event.detail === 0 };
}

export default function () {
  if (window.fitlineAccess) return;
  window.fitlineAccess = setInterval(() => (enterMenu(), restoreFocus(), tieTabs()), LOOK_MS);
  addEventListener("focusin", remember, true);
  addEventListener("pointerdown", (event) => event.composedPath().includes(focused?.element) || (focused = null), true);
  addEventListener("click", noteOpening, true);
  addEventListener("keydown", circleInMenu, true);
}
