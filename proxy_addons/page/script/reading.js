// Measuring how the page is read. Each route of a single-page app is a view of its own.

// Time counts once something shows that the reader was still there: a later input, or leaving.
// A longer silence than this was a break, not reading.
const LONGEST_SILENCE_MS = 45_000;
// After scrolling or selecting, as much again as was read so far counts without waiting for the
// next sign, up to this much. A glance at a tab that is then abandoned stays a glance.
const TRUSTED_MS = 15_000;
const TICK_MS = 1000;
// The rendered page is taken when it is more than a glance, and once more for late content. The
// first time is spared a large page fresh from the network, of which the service has a copy.
const FIRST_SNAPSHOT_TICK = 3;
const SECOND_SNAPSHOT_TICK = 12;
const LARGE_PAGE_ELEMENTS = 1000;
const LONGEST_SNAPSHOT = 4_000_000;
const PRIVATE_FIELD = "[type=password], [autocomplete*=password i], [autocomplete*=cc- i]";
const NOINDEX = "meta[name=robots i]:is([content*=noindex i], [content=none i])";
// The header says the same. It is noted in the page, which the browser's cache may show again.
const HAS_NOINDEX_HEADER = document.currentScript?.hasAttribute("data-noindex") ?? false;

function route() {
  const { href } = location;
  return href.includes("#/") || href.includes("#!") ? href : href.split("#")[0];
}

function isFresh() {
  const [{ transferSize, encodedBodySize }] = performance.getEntriesByType("navigation");
  return transferSize > encodedBodySize;
}

function newView() {
  return {
    route: route(),
    ticks: 0,
    sentSeconds: null,
    cameLarge: false,
    typed: false,
    report: {
      view: Math.random().toString(36).slice(2),
      url: location.href,
      seconds: 0,
      depth: 0,
      private: HAS_NOINDEX_HEADER,
    },
  };
}

// Starts measuring at once, and returns the function that connects the frame which takes reports.
function watchReading() {
  let view = newView();
  let frame = null;
  let visible = !document.hidden;
  let countedUntil = performance.now();
  let lastSign = countedUntil;
  let trustedUntil = 0;

  function count(until) {
    if (until <= countedUntil) return;
    if (visible) view.report.seconds += (until - countedUntil) / 1000;
    countedUntil = until;
  }

  function present() {
    const now = performance.now();
    if (now - lastSign < LONGEST_SILENCE_MS) count(now);
    countedUntil = lastSign = now;
  }

  function engaged(signs) {
    present();
    trustedUntil = lastSign + Math.min(TRUSTED_MS, view.report.seconds * 1000);
    Object.assign(view.report, signs);
  }

  function send() {
    if (!frame || view.sentSeconds === view.report.seconds) return;
    // The first report only starts the view, so a tab that nobody touches is never searched.
    if (view.sentSeconds !== null && isPrivate()) view.report.private = true;
    view.sentSeconds = view.report.seconds;
    frame.update({ report: { ...view.report } });
  }

  function followRoute() {
    if (route() === view.route) return;
    present();
    send();
    view = newView();
    trustedUntil = 0;
  }

  function isPrivate() {
    if (document.head?.querySelector(NOINDEX)) return true;
    const fields = Array.from(document.getElementsByTagName("input"));
    return fields.some((field) => field.matches(PRIVATE_FIELD));
  }

  function takeSnapshot() {
    // What was typed may be echoed anywhere in the page, as in a preview.
    if (view.typed || view.report.private || isPrivate() || document.designMode === "on") return;
    const html = document.documentElement.outerHTML;
    if (html.length <= LONGEST_SNAPSHOT) frame.send({ report: view.report, html });
  }

  function tick() {
    followRoute();
    if (!visible || !frame) return;
    besideBody(frame.host);
    count(Math.min(performance.now(), trustedUntil));
    send();
    if (view.ticks === FIRST_SNAPSHOT_TICK && !(view.cameLarge && isFresh())) takeSnapshot();
    if (view.ticks++ === SECOND_SNAPSHOT_TICK) takeSnapshot();
  }

  function scrolled({ target }) {
    const box = target === document ? document.scrollingElement : target;
    // Carousels and menus scroll too, some of them by themselves.
    if (!box || box.clientHeight < innerHeight / 2 || !box.scrollTop) return;
    const depth = Math.min(1, (box.scrollTop + box.clientHeight) / box.scrollHeight);
    view.report.depth = Math.max(view.report.depth, depth);
    if (target === document) engaged();
  }

  function selected() {
    const editing = document.activeElement?.matches(":read-write");
    if (!editing && !getSelection().isCollapsed) engaged({ selected: true });
  }

  function parsed() {
    view.cameLarge = LARGE_PAGE_ELEMENTS in document.getElementsByTagName("*");
  }

  function on(target, types, listener) {
    listen(target, types, (event) => event.isTrusted && listener(event));
  }

  on(window, "pointermove pointerdown", present);
  on(window, "wheel touchmove keydown", () => engaged());
  on(window, "scroll", scrolled);
  on(document, "selectionchange", selected);
  on(window, "copy", () => engaged({ copied: true }));
  on(window, "beforeprint", () => engaged({ printed: true }));
  on(window, "input", () => (view.typed = true));
  // Fields inside shadow trees show themselves only when they are used.
  on(window, "focusin", (event) => {
    if (event.composedPath()[0].matches?.(PRIVATE_FIELD)) view.report.private = true;
  });
  on(window, "visibilitychange pagehide pageshow", ({ type }) => {
    present();
    send();
    visible = type !== "pagehide" && !document.hidden;
    trustedUntil = 0;
  });
  document.addEventListener("readystatechange", parsed, { once: true });
  if (window.navigation instanceof EventTarget) on(navigation, "currententrychange", followRoute);
  setInterval(tick, TICK_MS);

  return (badge) => {
    frame = badge;
    tick();
  };
}
