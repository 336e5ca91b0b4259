import { createSSRApp, h, onMounted, ref } from "vue";

const result = () => h("h2", [h("a", { href: "https://a.example/" }, "A result")]);

const Page = {
  setup() {
    const clicks = ref(0);
    onMounted(() => (window.hydrated = true));
    return () =>
      h("html", { lang: "en" }, [
        h("head", [h("meta", { charset: "utf-8" }), h("title", "Notes")]),
        h("body", [
          h("input"),
          h("button", { onClick: () => clicks.value++ }, `Clicks: ${clicks.value}`),
          h("ol", { id: "b_results" }, [h("li", { class: "b_algo" }, [result()])]),
          h("script", { src: "/bundle.js", async: true }),
        ]),
      ]);
  },
};

async function serve() {
  const { renderToString } = await import("vue/server-renderer");
  return `<!doctype html>${await renderToString(createSSRApp(Page))}`;
}

function start() {
  document.doctype.remove(); // Vue hydrates from its container's first child.
  createSSRApp(Page).mount(document);
}
