// What a keyboard and a screen reader need, and Streamlit leaves out: focus that follows the user into a menu
// and survives a redraw, and tabs that are tied to their contents.
// It looks a few times a second. Observing the page would run at every step of a drag.
const LOOK_MS = 120;
const MENU = "[data-testid=stPopoverBody]";
const OPENER = "[data-testid=stPopoverButton]";
const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";

let focused = null; // the element, with its name and place in case it is redrawn
let menu = null; // its button, and whether focus still has to enter

const isShown = (element) => element.isConnected && !element.disabled && element.checkVisibility();
const nameOf = (element) => `${element.tagName} ${element.ariaLabel ?? (element.querySelector("p") ?? element).textContent}`;
const isHelp = (element) => element.closest("[data-testid=stTooltipIcon]:not(:has([data-testid^=stBaseButton]))");
const focus = (element) => element?.focus({ preventScroll: true });

// In the order of the Tab key. A slider's controls are in its shadow root.
function controlsIn(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    if (element.shadowRoot) return controlsIn(element.shadowRoot);
    return element.matches(CONTROLS) && element.tabIndex >= 0 && isShown(element) ? [element] : [];
  });
}

function spotOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { element, name: nameOf(element), x: x + width / 2, y: y + height / 2 };
}

function remember(event) {
  const [element] = event.composedPath();
  if (element instanceof Element) focused = { ...spotOf(element), isInMenu: Boolean(event.target.closest(MENU)) };
}

// To the control that took its place, or else to the nearest one. From a closed menu, to that menu's button.
function restoreFocus() {
  const active = document.activeElement;
  if (!focused || (active !== document.body && (active !== focused.element || isShown(active)))) return;
  const body = focused.isInMenu && document.querySelector(MENU);
  const lost = focused.isInMenu && !body && menu ? menu.opener : focused;
  if (isShown(lost.element)) return focus(lost.element);
  const spots = controlsIn(body || document.body).map(spotOf);
  const namesakes = spots.filter((each) => each.name === lost.name);
  const distance = (each) => Math.hypot(each.x - lost.x, each.y - lost.y);
  const [nearest] = (namesakes.length ? namesakes : spots).sort((a, b) => distance(a) - distance(b));
  focus(nearest?.element);
}

// A menu's contents arrive one by one after it opens, so this goes on until the user acts.
// A finger gets the menu itself, since a box would call up a keyboard.
function enterMenu() {
  const body = menu?.isUntouched && document.querySelector(MENU);
  if (!body) return;
  body.tabIndex = -1;
  if (menu.given && document.activeElement !== menu.given && body.contains(document.activeElement)) {
    menu.isUntouched = false;
    return;
  }
  focus((menu.byKey && controlsIn(body).find((each) => !isHelp(each))) || body);
  menu.given = document.activeElement;
}

// A menu stands at the end of the page, so Tab would leave it for nowhere.
function circleInMenu(event) {
  const body = event.key === "Tab" && event.target.closest?.(MENU);
  if (!body) return;
  // Opening a list takes all the menu's controls out of the Tab order, and nothing puts them back.
  for (const each of body.querySelectorAll("[data-tabindex]")) {
    each.tabIndex = Number(each.dataset.tabindex);
    delete each.dataset.tabindex;
  }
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
  if (opener) menu = { opener: spotOf(opener), isUntouched: opener.ariaExpanded !== "true", byKey: !event.detail };
}

// Menus and dialogs stand outside the app, and their styles need to know its theme too.
function shareTheme() {
  document.body.style.colorScheme = getComputedStyle(document.querySelector("[data-testid=stApp]")).colorScheme;
}

function noteAction(event) {
  if (menu?.given) menu.isUntouched = false;
  // A press on nothing takes the focus away on purpose.
  if (event.type === "pointerdown" && !event.composedPath().includes(focused?.element)) focused = null;
}

export default function () {
  if (window.fitlineAccess) return;
  window.fitlineAccess = setInterval(() => (enterMenu(), restoreFocus(), tieTabs()), LOOK_MS);
  addEventListener("focusin", remember, true);
  addEventListener("click", noteOpening, true);
  addEventListener("click", shareTheme, true);
  addEventListener("keydown", circleInMenu, true);
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, noteAction, true);
}
