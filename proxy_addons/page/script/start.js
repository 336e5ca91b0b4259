// Frames wait for the page's own load, so that they never delay it, but not for a slow one. On what
// may be a result page they do not wait, since the ranking should be there before the pointer is.
const LONGEST_WAIT_MS = /[?&](q|p|query)=/.test(location.search) ? 0 : 700;

function pageIsReady() {
  return new Promise((resolve) => {
    const ready = () => {
      if (document.readyState !== "loading" && !document.hidden) resolve();
    };
    addEventListener("load", () => setTimeout(ready));
    document.addEventListener("DOMContentLoaded", () => setTimeout(ready, LONGEST_WAIT_MS));
    document.addEventListener("visibilitychange", ready);
  });
}

async function start() {
  const reportTo = watchReading();
  await pageIsReady();
  if (!document.body) return;
  openFrame("marks", "Marks on promising links", (host) => {
    host.inert = true;
    besideBody(host);
  }).then(watchLinks);
  const badge = await openFrame("badge", "Personal Searcher", besideBody);
  reportTo(badge);
  // A key pressed in the page cannot open a window from our frame, so it hands over the focus.
  listen(window, "keydown", ({ altKey, shiftKey, code, target }) => {
    if (altKey && shiftKey && code === "KeyP" && !target.matches?.(":read-write")) {
      badge.iframe.focus();
    }
  });
  if (badge.greeting.layout) watchResults(badge.greeting.layout);
}

// The site's scripts find the document as their server sent it.
document.currentScript?.remove();
if (window === top) start();
