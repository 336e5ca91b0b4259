// A page's skeleton: its markup with filler for its words. From that the service can tell whether
// the page may be learned, so the text of one that may not never leaves the tab.

const LINKED_DATA = 'script[type*="ld+json" i]';
const SHARING_TAGS = `[rel=canonical i], [property^="og:"], [name^="twitter:"], ${LINKED_DATA}`;
const NAMING_TAGS = `link[rel=canonical i], meta:is([property=og\\:url], [property$=":title"],
  [name$=":title"], [name=og\\:url], [property=og\\:site_name], [name=generator i],
  [name=application-name i], [name=robots i])`;
const STRUCTURE = new Set([
  "aria-hidden", "autocomplete", "class", "itemtype", "lang", "name", "property", "rel", "role",
  "type",
]);
const FILLER = "lorem ipsum dolor amet ";
// The service refuses these as it would the real ones.
const PERSONAL_TITLE = "Your orders";
const PERSONAL_DETAIL = " PIN: 0000";
const LONGEST_SIGN = 100;

// `signs` has the patterns of the texts that stay, such as "Sign out" and "Private".
function skeletonOf(page, signs) {
  const [whole, part] = [new RegExp(`^(${signs.whole})$`, "i"), new RegExp(signs.part, "i")];
  function masked(text) {
    const bare = text.replace(/\s+/g, " ").replace(/^[ .·•()[\]|🔒]+|[ .·•()[\]|»›→]+$/gu, "");
    if (!bare || (bare.length <= LONGEST_SIGN && whole.test(bare))) return text;
    return "".padEnd(bare.length, FILLER);
  }
  // A page that has tags for sharing keeps its title and heading, to be compared with them.
  const isTagged = Boolean(page.querySelector(SHARING_TAGS));
  const [title, details] = [new RegExp(signs.title, "i"), new RegExp(signs.details)];
  let before = "";

  function maskText({ data, parentElement }) {
    if (parentElement.matches(LINKED_DATA)) return data.match(/"@type"\s*:\s*\[?\s*"[^"]*"/g) ?? "";
    const text = data.replace(/\s+/g, " ").trim();
    if (!text) return data;
    // A label and its value may be in two cells.
    const hasDetails = details.test(`${before} ${text}`);
    before = hasDetails ? "" : text.slice(-LONGEST_SIGN);
    if (hasDetails) return masked(data) + PERSONAL_DETAIL;
    if (!parentElement.closest("title, h1")) return masked(data);
    if (title.test(text.slice(0, 3 * LONGEST_SIGN))) return PERSONAL_TITLE;
    return isTagged ? data : masked(data);
  }

  function maskAttributes(element) {
    for (const attribute of element.attributes) {
      const { name, value } = attribute;
      if (STRUCTURE.has(name) || element.matches(NAMING_TAGS)) continue;
      if (name === "style") attribute.value = value.match(/(display|visibility)\s*:\s*\w+/g) ?? "";
      else if (name === "id") attribute.value = value.replace(/\d/g, "0");
      else if (name === "href" || name === "action") attribute.value = part.exec(value)?.[0] ?? "/";
      else attribute.value = masked(value.slice(0, 2 * LONGEST_SIGN));
    }
  }

  const nodes = page.createTreeWalker(page);
  for (let node; (node = nodes.nextNode()); ) {
    if (node instanceof Element) maskAttributes(node);
    else if (node instanceof Comment) node.data = "";
    else if (node instanceof Text) node.data = maskText(node);
  }
  return page.documentElement.outerHTML;
}
