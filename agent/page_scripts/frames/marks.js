// The marks: asks the service about each link once, and underlines the promising ones.

// With more than a few marks on a screen, none of them stands out.
const MOST_MARKS = 8;

let page = null;
let onScreen = [];
// The strength of each link's mark: 0 for none, or until the service answers.
let strengths = new Map();

const nameOf = ({ url, text }) => `${url} ${text}`;
const strengthOf = (link) => strengths.get(nameOf(link));

function draw() {
  const best = onScreen.filter(strengthOf).sort((a, b) => strengthOf(b) - strengthOf(a));
  const marks = best.slice(0, MOST_MARKS).flatMap(({ url, lines }) =>
    lines.map(([x, y, width, height]) => {
      const mark = element("mark");
      mark.dataset.url = url;
      Object.assign(mark.style, {
        left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`,
      });
      return mark;
    }),
  );
  document.body.replaceChildren(...marks);
}

async function judge(url, language) {
  const known = strengths;
  const fresh = onScreen.filter((link) => !known.has(nameOf(link)));
  if (!fresh.length) return;
  for (const link of fresh) known.set(nameOf(link), 0);
  const links = fresh.map(({ url, text }) => ({ url, text }));
  const answer = await call("links", { url, language, links });
  fresh.forEach((link, index) => {
    if (answer) known.set(nameOf(link), answer.strengths[index]);
    else known.delete(nameOf(link));
  });
  draw();
}

serve(({ url, language, links, followed }) => {
  if (followed) {
    call("followed", { url, link: followed });
    return;
  }
  const [address] = url.split("#");
  if (address !== page) [page, strengths] = [address, new Map()];
  onScreen = links;
  draw();
  judge(url, language);
});
