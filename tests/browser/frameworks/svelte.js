import { hydrate } from "svelte";
import Page from "./Page.svelte";

// Svelte renders no <html> of its own, so the head and the body are the most that it can hydrate.
async function serve() {
  const { render } = await import("svelte/server");
  const { head, body } = render(Page);
  const script = '<script src="/bundle.js" async></script>';
  return `<!doctype html><html lang="en"><head>${head}${script}</head><body>${body}</body></html>`;
}

function start() {
  hydrate(Page, { target: document.body });
}
