// The badge: passes reports of reading to the service, and shows whether the page is learned.

const PAUSE_CHECK_MS = 3000;

const badge = document.body.appendChild(element("a", { target: "_blank", rel: "noreferrer" }));
const pass = reporter(show);
let latest = null;

function show({ state, explanation, window }) {
  badge.className = state;
  badge.href = window;
  badge.title = badge.ariaLabel = `Personal Searcher: ${explanation}`;
}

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
    pass((latest = report), html && { html: () => withoutValues(html).documentElement.outerHTML });
  },
  async (url) => (await call("open", { url })) ?? {},
);
