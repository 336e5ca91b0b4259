// The badge: passes reports of reading to the service, and shows whether the page is learned.

const PAUSE_CHECK_MS = 3000;

const badge = document.body.appendChild(element("a", { target: "_blank", rel: "noreferrer" }));
let snapshot = null;
let visibleUntil = 0;
let latest = null;

// The page without scripts and without anything that was, or could have been, typed into it.
function withoutValues(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const unwanted = "script, style, svg, template, textarea, select, output, [contenteditable]";
  for (const part of page.querySelectorAll(unwanted)) part.remove();
  for (const field of page.querySelectorAll("input")) {
    for (const name of field.getAttributeNames()) {
      if (!["type", "name", "id", "autocomplete"].includes(name)) field.removeAttribute(name);
    }
  }
  return page.documentElement.outerHTML;
}

function show({ state, explanation, window }) {
  badge.className = state;
  badge.href = window;
  badge.title = badge.ariaLabel = `Personal Searcher: ${explanation}`;
}

async function pass(report) {
  // A page can forge reports, so ignore those from a hidden tab.
  if (document.hidden && performance.now() > visibleUntil) return;
  const answer = await call("report", report);
  if (!answer) return;
  show(answer);
  if (answer.wants_text && snapshot?.view === report.view) {
    const html = withoutValues(snapshot.html);
    snapshot = null;
    pass({ ...report, html });
  }
}

// The last report of a view arrives just after its tab was hidden.
document.addEventListener("visibilitychange", () => (visibleUntil = performance.now() + 2000));
addEventListener("focus", () => badge.focus());
// A pause can end while the page has nothing new to report.
setInterval(() => badge.className === "paused" && pass(latest), PAUSE_CHECK_MS);

// A page could clickjack this frame, so a click changes nothing and only opens our own window.
badge.addEventListener("click", (event) => {
  event.preventDefault();
  if (badge.href) open(badge.href, "_blank", "noreferrer,width=560,height=780");
});

serve(
  ({ report, html }) => {
    // The rendered page stays in the browser unless the service asks for its text.
    if (html) snapshot = { view: report.view, html };
    pass((latest = report));
  },
  async (url) => (await call("open", { url })) ?? {},
);
