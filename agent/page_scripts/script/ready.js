// Frames open after the load event, so as not to delay it, or after LONGEST_WAIT_MS. On a likely
// result page they open at once, so that the ranking is there before the user clicks.
const QUERY_FIELDS = ["?q=", "&q=", "?p=", "&p=", "?query=", "&query="];
const LONGEST_WAIT_MS = QUERY_FIELDS.some((it) => location.search.includes(it)) ? 0 : 1500;

function whenPageIsReady(work) {
  let timer = null;
  let done = false;
  function check() {
    if (done || document.readyState === "loading" || document.hidden || !document.body) return;
    done = true;
    clearTimeout(timer);
    work();
  }
  addEventListener("load", () => setTimeout(check));
  document.addEventListener("DOMContentLoaded", () => (timer = setTimeout(check, LONGEST_WAIT_MS)));
  document.addEventListener("visibilitychange", check);
}
