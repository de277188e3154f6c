// Keeps the browser's secret, and tells a new session what this tab showed.
const YEAR_SECONDS = 365 * 86400;

const secret = () => document.cookie.match(/(?:^|; )fitline=([0-9a-f]{64})(?:;|$)/)?.[1] ?? "";

export default function ({ data, setStateValue }) {
  // Set again on each visit, since browsers limit how long a cookie lasts.
  const secure = location.protocol === "https:" ? "; secure" : "";
  if (secret() || data.secret) {
    document.cookie = `fitline=${secret() || data.secret}; path=/; max-age=${YEAR_SECONDS}; samesite=lax${secure}`;
  }
  // Read once for each session, before that session's own page has overwritten it.
  if (window.fitlineQuestion === data.question) return;
  window.fitlineQuestion = data.question;
  if (!data.waiting && secret() === data.secret) return;
  const here = location.pathname + location.search;
  let tab = null;
  let sameAddress = false;
  try {
    // A new tab at the address of the last one, as from the browser's history, carries on from it.
    const isReopened = !sessionStorage.fitlineTab && location.search && localStorage.fitlineAddress === here;
    const memory = isReopened ? localStorage : sessionStorage;
    tab = JSON.parse(memory.fitlineTab ?? "null");
    sameAddress = memory.fitlineAddress === here;
  } catch {
    // A browser that refuses cookies refuses this too.
  }
  setStateValue("answer", { question: data.question, secret: secret(), tab, sameAddress });
}
