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

function openFrames(reportTo) {
  const marks = openFrame("marks", "Marks on promising links", besideBody);
  marks.host.inert = true;
  let wasGreeted = false;
  const badge = openFrame("badge", "Personal Searcher", besideBody, ({ layout }) => {
    if (layout && !wasGreeted) {
      // The ranking sits amid the site's own nodes, which Svelte walks with the prototype's
      // getters. Only result pages get this patch, since it slows every walk a little.
      hideFromHydration(Node.prototype);
      watchResults(layout);
    }
    wasGreeted = true;
  });
  watchLinks(marks, () => {
    [marks.host, badge.host].forEach(besideBody);
    placeBadge(badge);
  });
  reportTo(badge);
  // Some players put the whole document on the screen, and so our badge over the film.
  listen(document, "fullscreenchange", () => {
    badge.iframe.style.visibility = document.fullscreenElement ? "hidden" : "";
  });
  // A key pressed in the page cannot open a window from our frame, so it hands over the focus.
  listen(window, "keydown", (event) => {
    const isOurs = event.altKey && event.shiftKey && event.code === "KeyP";
    if (isOurs && !event.composedPath()[0].matches?.(":read-write")) badge.iframe.focus();
  });
}

// Remove our tag, so that the site's scripts find the document as their server sent it.
document.currentScript?.remove();
if (window === top) {
  const reportTo = watchReading();
  whenPageIsReady(() => openFrames(reportTo));
}
