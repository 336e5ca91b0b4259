// The background: takes the messages of content scripts, frames and the popup.

import { act } from "./actions.js";
import { known, pair, post } from "./agent.js";
import { call, connection, greet } from "./observing.js";
import { pauseOf, refusalOf } from "./rules.js";
import * as toolbar from "./toolbar.js";

async function overview({ tab }) {
  const state = await connection();
  const agent = await known();
  if (state === "unpaired" || !agent.rules) return { connection: "unpaired" };
  const shown = await toolbar.statusOf(tab);
  const current = ["paused", "away"].includes(shown?.state) ? null : shown;
  return {
    connection: state,
    ui: agent.ui,
    away: state === "away" && (await toolbar.awayNotice()),
    status: pauseOf(agent) || (await refusalOf(tab.url)) || current,
  };
}

const FROM_POPUP = {
  overview,
  pair: ({ link }) => pair(link),
  pause: () => post("pause", {}),
  rate: ({ tab, rating }) => act(tab, "rate", { rating }),
};

// A content script shares a process with the site, so it can ask for nothing but its greeting.
function handlerOf({ kind }, { url, tab }) {
  if (tab?.incognito) return null;
  if (url.startsWith("http")) return kind === "greet" && greet;
  if (new URL(url).pathname.startsWith("/frames/")) return kind === "call" && call;
  return async (message) => ({ value: await FROM_POPUP[kind](message) });
}

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  const handler = handlerOf(message, sender);
  if (!handler) return false;
  const failed = (error) => (handler === call ? null : { error: error.message });
  handler(message, sender).catch(failed).then(respond);
  return true;
});

// An extension from a store has no key yet.
chrome.runtime.onInstalled.addListener(async () => {
  if (!(await known()).key) chrome.tabs.create({ url: "/popup/popup.html" });
});
