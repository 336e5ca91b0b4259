// Telling the marks frame which links are on screen, and where. Every link is treated alike: this
// side never learns which of them are marked.

const NAVIGATION = `nav, footer, menu, body > header, [role=navigation], [role=banner],
  [role=contentinfo], [role=menu], [role=menubar], [role=tablist], [role=button],
  [contenteditable], #nav, #menu, #footer, .nav, .navbar, .navbox, .menu, .footer,
  .breadcrumb, .breadcrumbs, .pagination`;
const MOST_LINKS = 150;
const SHORTEST_TEXT = 4;
const LONGEST_TEXT = 200;
// Links mostly run down the page in document order, so they are measured in this many runs. When a
// link and the end of its run are both above the screen, or both below, those between are skipped.
const RUNS = 32;

// -1 above the screen, 1 below it, 0 on it, and null for a link that is not laid out.
function sideOf(link, screenHeight) {
  const { top, bottom, height } = link.getBoundingClientRect();
  if (!height) return null;
  return bottom < 0 ? -1 : Number(top > screenHeight);
}

function linksOnScreen(screenHeight) {
  // The browser keeps this list for as long as the document stays the same.
  const links = document.getElementsByTagName("a");
  const found = [];
  const count = links.length;
  const run = Math.ceil(count / RUNS);
  let end = count && sideOf(links[0], screenHeight);
  for (let first = 0; first < count; first += run) {
    const start = end;
    const next = Math.min(first + run, count);
    end = sideOf(links[Math.min(next, count - 1)], screenHeight);
    for (let index = first; index < next; index++) {
      const side = index === first ? start : sideOf(links[index], screenHeight);
      if (side && side === end) break;
      if (side === 0) found.push(links[index]);
    }
  }
  return found;
}

function leadsElsewhere(url, here) {
  return url.startsWith?.("http") && url.split("#")[0] !== here;
}

// Whether an element stays put while the page, and our frame with it, scrolls. Only positioned
// ancestors can cause that, so only offset parents are checked.
function isFixed(element, known) {
  if (!element) return false;
  if (!known.has(element)) {
    const { position } = getComputedStyle(element);
    const fixed = position === "fixed" || position === "sticky";
    known.set(element, fixed || isFixed(element.offsetParent, known));
  }
  return known.get(element);
}

// The lines of a link's words. A card that is one large link is marked on its heading.
function linesOf(label, range) {
  const lines = [];
  const texts = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
  while (lines.length < 4 && texts.nextNode()) {
    range.selectNodeContents(texts.currentNode);
    lines.push(...Array.from(range.getClientRects()).filter((line) => line.width > 2));
  }
  return lines;
}

// Whether a line is visible: not under a header or a dialog, and not clipped by a scroller.
function uncovered(link, { left, top, width, height }) {
  return link.contains(document.elementFromPoint(left + width / 2, top + height * 0.75));
}

// `placeFrames` runs after each change of the page, which may have removed our frames.
function watchLinks(frame, placeFrames) {
  // One range is reused, because the browser updates every live range at each change of the page.
  const range = document.createRange();
  let placed = [];
  const send = (links) =>
    frame.update({ url: location.href, language: document.documentElement.lang, links });

  function measure() {
    placeFrames();
    const page = document.scrollingElement ?? document.documentElement;
    const pageScrolls = page.scrollHeight > innerHeight + 1;
    const origin = frame.host.getBoundingClientRect();
    const zoom = origin.width / frame.host.offsetWidth || 1;
    const [here] = location.href.split("#");
    const known = new Map();
    const links = [];
    placed = [];
    for (const link of linksOnScreen(innerHeight)) {
      // The cheap checks come first: footnotes and anchors are most links of a long page.
      if (link.getAttribute("href")?.startsWith("#") || link.closest(NAVIGATION)) continue;
      const url = link.href;
      if (!leadsElsewhere(url, here)) continue;
      const label = (link.firstElementChild && link.querySelector("h1, h2, h3, h4")) ?? link;
      const text = label.innerText.trim().slice(0, LONGEST_TEXT);
      if (text.length < SHORTEST_TEXT) continue;
      if (pageScrolls && isFixed(link, known)) continue;
      if (!link.checkVisibility({ opacityProperty: true })) continue;
      const lines = linesOf(label, range)
        .filter((line) => uncovered(link, line))
        .map(({ x, y, width, height }) => [x - origin.x, y - origin.y, width, height])
        .map((line) => line.map((length) => Math.round(length / zoom)));
      if (!lines.length) continue;
      links.push({ url, text, lines });
      if (placed.push(link) === MOST_LINKS) break;
    }
    frame.iframe.style.height = `${page.scrollHeight / zoom}px`;
    send(links);
  }

  function follow(event) {
    const link = event.target.closest?.("a[href]");
    if (event.isTrusted && event.button < 2 && placed.includes(link)) {
      frame.send({ url: location.href, followed: link.href });
    }
  }

  const { request, whenStill } = afterChanges(measure);
  listen(window, "scroll", ({ target }) => {
    // Marks move with the page by themselves, but not with a scroller inside it.
    const carriesLinks = target !== document && placed.some((link) => target.contains(link));
    if (carriesLinks) send([]);
    if (carriesLinks || target === document) whenStill();
    else request();
  });
  listen(window, "resize", () => {
    send([]);
    whenStill();
  });
  listen(document, "load transitionend animationend toggle", request);
  listen(document.fonts, "loadingdone", request);
  listen(window, "click auxclick", follow);
}
