// The marks: asks the service about each link once, and underlines the promising ones. Links to
// pages that were read get a quieter line.

// With more than a few marks on a screen, none of them stands out.
const MOST_MARKS = 8;

let page = null;
let onScreen = [];
// For each link, the strength of its mark and whether it was read. Empty until the service answers.
let verdicts = new Map();

const nameOf = ({ url, text }) => `${url} ${text}`;
const strengthOf = (link) => verdicts.get(nameOf(link))?.strength;
const isRead = (link) => verdicts.get(nameOf(link))?.isRead;

function boxes({ url, lines }, tag, properties) {
  return lines.map(([x, y, width, height]) => {
    const box = element(tag, properties);
    box.dataset.url = url;
    Object.assign(box.style, {
      left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`,
    });
    return box;
  });
}

function draw() {
  const best = onScreen.filter(strengthOf).sort((a, b) => strengthOf(b) - strengthOf(a));
  document.body.replaceChildren(
    ...best.slice(0, MOST_MARKS).flatMap((link) => boxes(link, "mark")),
    ...onScreen.filter(isRead).flatMap((link) => boxes(link, "div", { className: "read" })),
  );
}

async function judge(url, language) {
  const known = verdicts;
  const fresh = onScreen.filter((link) => !known.has(nameOf(link)));
  if (!fresh.length) return;
  for (const link of fresh) known.set(nameOf(link), {});
  const links = fresh.map(({ url, text }) => ({ url, text }));
  const answer = await call("links", { url, language, links });
  fresh.forEach((link, index) => {
    if (!answer) return known.delete(nameOf(link));
    known.set(nameOf(link), { strength: answer.strengths[index], isRead: answer.read[index] });
  });
  draw();
}

function markLinks({ url, language, links, followed }) {
  if (followed) {
    call("followed", { url, link: followed });
    return;
  }
  const [address] = url.split("#");
  if (address !== page) [page, verdicts] = [address, new Map()];
  onScreen = links;
  draw();
  judge(url, language);
}
