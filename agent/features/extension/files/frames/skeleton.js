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
  const inClear = page.querySelector(SHARING_TAGS) ? "title, h1" : ":not(*)";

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
    else if (!(node instanceof Text) || node.parentElement.closest(inClear)) continue;
    else if (!node.parentElement.matches(LINKED_DATA)) node.data = masked(node.data);
    else node.data = node.data.match(/"@type"\s*:\s*\[?\s*"[^"]*"/g) ?? "";
  }
  return page.documentElement.outerHTML;
}
