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

// Calls `greeted` with the frame's first answer.
function openBadge(greeted) {
  const badge = openFrame("badge", "Personal Searcher", besideBody, (answer) => {
    greeted?.(answer);
    greeted = null;
  });
  // Some players put the whole document on the screen, and so our badge over the film.
  listen(document, "fullscreenchange", () => {
    badge.iframe.style.visibility = document.fullscreenElement ? "hidden" : "";
  });
  // A key pressed in the page cannot open a window from our frame, so it hands over the focus.
  listen(window, "keydown", (event) => {
    const isOurs = event.altKey && event.shiftKey && event.code === "KeyP";
    if (isOurs && !event.composedPath()[0].matches?.(":read-write")) badge.iframe.focus();
  });
  return badge;
}

function openFrames(reportTo) {
  const marks = openFrame("marks", "Marks on promising links", besideBody);
  marks.host.inert = true;
  const badge = openBadge(({ layout }) => {
    if (!layout) return;
    // The ranking sits amid the site's own nodes, which Svelte walks with the prototype's
    // getters. Only result pages get this patch, since it slows every walk a little.
    hideFromHydration(Node.prototype);
    watchResults(layout);
  });
  watchLinks(marks, () => {
    [marks.host, badge.host].forEach(besideBody);
    placeBadge(badge);
  });
  reportTo(badge);
}

// A page that is loaded during a pause is never measured or copied, even once the pause is over.
function openBadgeAlone() {
  const badge = openBadge();
  badge.update({ report: { view: "paused", url: location.href, paused: true } });
  afterChanges(() => {
    besideBody(badge.host);
    placeBadge(badge);
  });
}

const IS_PAUSED = document.currentScript?.hasAttribute("data-paused");
// Remove our tag, so that the site's scripts find the document as their server sent it.
document.currentScript?.remove();
if (window === top) {
  const reportTo = IS_PAUSED ? null : watchReading();
  whenPageIsReady(IS_PAUSED ? openBadgeAlone : () => openFrames(reportTo));
}
