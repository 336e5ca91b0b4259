import { createElement as h, useEffect, useState } from "react";
import { hydrateRoot } from "react-dom/client";

const result = h("h2", null, h("a", { href: "https://a.example/" }, "A result"));

function Page() {
  const [clicks, setClicks] = useState(0);
  useEffect(() => void (window.hydrated = true), []);
  return h(
    "html",
    { lang: "en" },
    h("head", null, h("meta", { charSet: "utf-8" }), h("title", null, "Notes")),
    h(
      "body",
      null,
      h("input"),
      h("button", { onClick: () => setClicks(clicks + 1) }, `Clicks: ${clicks}`),
      h("main", null, h("ol", { id: "b_results" }, h("li", { className: "b_algo" }, result))),
      h("script", { src: "/bundle.js", async: true }),
    ),
  );
}

async function serve() {
  const { renderToString } = await import("react-dom/server");
  return `<!doctype html>${renderToString(h(Page))}`;
}

function start() {
  hydrateRoot(document, h(Page));
}
