// A search engine's results in the user's order, with the rest folded away.

const status = element("span", { role: "status" });
const search = element("a", { target: "_blank", rel: "noreferrer" }, "Search all engines");
const list = element("div");
const heading = element("header", {}, element("strong", {}, "Personal Searcher"), status, search);
document.body.append(heading, element("main", {}, list));
let latest = null;

function row({ url, title, snippet, site, topic }, followed) {
  const link = element("a", { href: url, target: "_top", rel: "noreferrer" }, title);
  link.onclick = link.onauxclick = ({ button }) => button < 2 && followed(url);
  const source = element("small", {}, site);
  if (topic) source.append(element("span", { className: "topic" }, topic));
  return element("article", {}, source, link, element("p", {}, snippet));
}

function show({ shown, folded, personalised, sense, search: address }, page) {
  const followed = (link) => call("followed", { url: page, link });
  const rows = (results) => results.map((result) => row(result, followed));
  const fold = element("summary", {}, `${folded.length} folded away`);
  search.href = address;
  status.textContent = personalised
    ? `${shown.length} of ${shown.length + folded.length} shown, ranked by what you have read`
    : "You have read nothing on this, so nothing is folded";
  if (sense === "missing") status.textContent = "None of these is in the sense that you read about";
  list.replaceChildren(...rows(shown));
  if (folded.length) list.append(element("details", {}, fold, ...rows(folded)));
}

serve(async ({ url, query, results, dark }) => {
  document.body.className = dark ? "dark" : "";
  // The page feels the wheel once this list has run out, so its length must not show the fold.
  list.style.setProperty("--rows", results.length);
  const asking = (latest = call("results", { url, query, results }));
  const answer = await asking;
  if (asking !== latest) return;
  if (answer) return show(answer, url);
  status.textContent = "The agent is not answering";
  list.replaceChildren();
});
