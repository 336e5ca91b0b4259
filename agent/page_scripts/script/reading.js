// Measuring how the page is read. Each route of a single-page app is a view of its own.

// Time is counted only when a later input, or leaving the page, shows that the reader was there.
// A gap longer than this is a break, and is not counted.
const IDLE_TIMEOUT_MS = 45_000;
// After a scroll or a selection, time keeps counting without input for this long at most, and for
// no longer than was read so far. So a tab that is glanced at and abandoned gains little.
const GRACE_MS = 15_000;
const TICK_MS = 1000;
// The rendered page is captured twice, the second time for late content. That is costly for a large
// page, so the first time a copy of what was served stands in for it.
const SNAPSHOTS_AFTER_MS = [3000, 9000];
const LARGE_PAGE_BYTES = 100_000;
const LARGE_PAGE_ELEMENTS = 1000;
const LONGEST_SNAPSHOT = 4_000_000;
const PASSWORD_FIELD = "[type=password], [autocomplete*=password i]";
const CARD_FIELD = "[autocomplete*=cc- i]:not(aside *, nav *, header *, footer *)";
// Typed text that is shorter than this often appears in a page by chance.
const SHORTEST_ECHO = 20;
const NOINDEX = "meta[name=robots i]:is([content*=noindex i], [content=none i])";
// The proxy copies these facts from the headers to our tag, so that a cached page has them too.
const HAS_NOINDEX_HEADER = document.currentScript?.hasAttribute("data-noindex");
const IS_RESTRICTED = document.currentScript?.hasAttribute("data-restricted");

function route() {
  const { href } = location;
  return href.includes("#/") || href.includes("#!") ? href : href.split("#")[0];
}

function isLargeAndFresh() {
  const [{ transferSize, encodedBodySize, decodedBodySize }] =
    performance.getEntriesByType("navigation");
  if (transferSize <= encodedBodySize || decodedBodySize < LARGE_PAGE_BYTES) return false;
  return LARGE_PAGE_ELEMENTS in document.getElementsByTagName("*");
}

function isNoindex() {
  return HAS_NOINDEX_HEADER || Boolean(document.head?.querySelector(NOINDEX));
}

function shows(field) {
  return Array.from(document.getElementsByTagName("input")).some(
    (it) => it.matches(field) && (it.checkVisibility?.({ visibilityProperty: true }) ?? true),
  );
}

// The script only says what it sees. The service decides what that means.
function noteFields(report) {
  report.password_field = shows(PASSWORD_FIELD);
  report.card_field ||= shows(CARD_FIELD);
}

// Whether an app shows one of these typed texts on a later route, or keeps it in the address.
function echoes(texts) {
  const inAddress = Array.from(new URLSearchParams(location.search).values());
  return texts.some((text) => {
    if (text && inAddress.includes(text)) return true;
    const opening = text.trim().slice(0, 2 * SHORTEST_ECHO).split("\n")[0];
    return opening.length >= SHORTEST_ECHO && document.body.textContent.includes(opening);
  });
}

function newView() {
  return {
    route: route(),
    sentSeconds: null,
    snapshots: 0,
    typed: false,
    report: {
      view: Math.random().toString(36).slice(2),
      url: location.href,
      seconds: 0,
      depth: 0,
      restricted: IS_RESTRICTED,
    },
  };
}

// Starts measuring at once, and returns the function that connects the frame which takes reports.
// `copyOfServed` gives the page as it was served, or null if that cannot be had.
function watchReading({ copyOfServed }) {
  const loaded = newView();
  const typedInto = new Map();
  let view = loaded;
  let frame = null;
  let visible = !document.hidden;
  let countedUntil = performance.now();
  let lastActivity = countedUntil;
  let graceUntil = 0;
  let tickTimer = null;
  let snapshotTimer = null;

  function count(until) {
    if (until <= countedUntil) return;
    if (visible) view.report.seconds += (until - countedUntil) / 1000;
    countedUntil = until;
  }

  function noteActivity() {
    const now = performance.now();
    if (now - lastActivity < IDLE_TIMEOUT_MS) count(now);
    countedUntil = lastActivity = now;
    tickTimer ??= setTimeout(tick, TICK_MS);
  }

  function engaged(signs) {
    noteActivity();
    graceUntil = lastActivity + Math.min(GRACE_MS, view.report.seconds * 1000);
    Object.assign(view.report, signs);
  }

  function send() {
    if (!frame || view.sentSeconds === view.report.seconds) return;
    // The first report skips the search for fields, so that an untouched tab costs nothing.
    if (view.sentSeconds !== null) noteFields(view.report);
    view.report.noindex ||= isNoindex();
    view.sentSeconds = view.report.seconds;
    frame.update("reading", { report: { ...view.report } });
  }

  function followRoute() {
    if (route() === view.route) return;
    noteActivity();
    send();
    view = newView();
    graceUntil = 0;
    awaitSnapshot();
  }

  function awaitSnapshot() {
    clearTimeout(snapshotTimer);
    const delay = SNAPSHOTS_AFTER_MS[view.snapshots];
    if (delay && visible && frame) snapshotTimer = setTimeout(takeSnapshot, delay);
  }

  function takeSnapshot() {
    view.snapshots++;
    awaitSnapshot();
    sendSnapshot();
  }

  async function sendSnapshot() {
    const isLoaded = view === loaded;
    const served = isLoaded && view.snapshots < 2 && isLargeAndFresh() ? await copyOfServed() : null;
    if (route() !== view.route || isLoaded !== (view === loaded)) return;
    noteFields(view.report);
    view.report.noindex ||= isNoindex();
    // The timer runs only in a visible tab, so the page was in view even if there was no input.
    const report = () => ({ ...view.report, in_view: true });
    // What was typed may be echoed anywhere in the page, as in a preview.
    if (view.typed || view.report.private || document.designMode === "on") {
      return frame.send({ report: report() });
    }
    view.report.private = echoes(Array.from(typedInto.values()));
    const isRefused = view.report.private || view.report.card_field;
    const html = isRefused ? "" : (served ?? document.documentElement.outerHTML);
    const fits = (html.size ?? html.length) <= LONGEST_SNAPSHOT;
    frame.send({ report: report(), html: fits ? html : "", isLoaded });
  }

  // Runs only while there is time to count, so a tab that is left alone does nothing.
  function tick() {
    const now = performance.now();
    tickTimer = now < graceUntil ? setTimeout(tick, TICK_MS) : null;
    followRoute();
    if (!visible || !frame) return;
    count(Math.min(now, graceUntil));
    send();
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

  function typed(event) {
    const [field] = event.composedPath();
    // These hold no text: they are a cookie banner's switches, or a player's volume.
    if (field.type === "checkbox" || field.type === "range") return;
    view.typed = true;
    typedInto.set(field, String(field.value ?? field.textContent));
  }

  function on(target, types, listener) {
    listen(target, types, (event) => event.isTrusted && listener(event));
  }

  on(window, "pointermove pointerdown", noteActivity);
  on(window, "wheel touchmove keydown", () => engaged());
  on(window, "scroll", scrolled);
  on(document, "selectionchange", selected);
  on(window, "copy", () => engaged({ copied: true }));
  on(window, "beforeprint", () => engaged({ printed: true }));
  // Rich text editors cancel `beforeinput`, and then `input` never fires.
  on(window, "beforeinput input", typed);
  // Fields inside shadow trees cannot be searched for, so they are noticed on focus.
  on(window, "focusin", (event) => {
    const [field] = event.composedPath();
    if (field === event.target) return;
    view.report.signing_in ||= field.matches(PASSWORD_FIELD);
    view.report.card_field ||= field.matches(CARD_FIELD);
  });
  on(window, "visibilitychange pagehide", ({ type }) => {
    noteActivity();
    send();
    visible = type !== "pagehide" && !document.hidden;
    graceUntil = 0;
    awaitSnapshot();
  });
  if (window.navigation instanceof EventTarget) on(navigation, "currententrychange", followRoute);

  return (reporter, { snapshotAtOnce } = {}) => {
    frame = reporter;
    send();
    awaitSnapshot();
    if (snapshotAtOnce) sendSnapshot();
  };
}
