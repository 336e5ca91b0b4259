// The badge on the toolbar's button, which no page can see or cover.

import { remembered } from "./memory.js";
import * as waiting from "./waiting.js";

const [GREEN, GREY, AMBER, RED] = ["#12705f", "#6b7280", "#a86a00", "#b3261e"];
const BADGES = {
  watching: ["", GREEN],
  seen: ["•", GREEN],
  learned: ["✓", GREEN],
  ignored: ["–", GREY],
  paused: ["II", AMBER],
  away: ["…", AMBER],
  problem: ["!", RED],
};

const statuses = remembered("statuses", 500);

function paint(where, [text, color], explanation) {
  return Promise.allSettled([ // The tab may have been closed.
    chrome.action.setBadgeText({ ...where, text }),
    chrome.action.setBadgeBackgroundColor({ ...where, color }),
    chrome.action.setBadgeTextColor({ ...where, color: "#fff" }),
    chrome.action.setTitle({ ...where, title: `Personal Searcher${explanation && ": "}${explanation}` }),
  ]);
}

export async function awayNotice() {
  const count = await waiting.count();
  const waits = count === 1 ? "1 page waits" : `${count} pages wait`;
  return `The agent is not answering.${count ? ` ${waits} for it.` : ""}`;
}

export async function show(tabId, url, { state, explanation, withhold }) {
  await statuses.change(tabId, () => ({ url, state, explanation, withhold }));
  await paint({ tabId }, ...(state === "away" ? await commonLook(true) : [BADGES[state], explanation]));
}

export async function statusOf({ id, url }) {
  const status = await statuses.get(id);
  return status?.url.split("#")[0] === url?.split("#")[0] ? status : undefined;
}

async function commonLook(isAway) {
  const count = await waiting.count();
  if (!count && !isAway) return [BADGES.watching, ""];
  return [count ? [String(count), AMBER] : BADGES.away, await awayNotice()];
}

let painted = null;

// On every tab that has nothing of its own to show.
export async function showWaiting(isAway) {
  const look = await commonLook(isAway);
  if (painted === look.join()) return;
  painted = look.join();
  paint({}, ...look);
  for (const [tabId, { state }] of await statuses.all()) {
    if (state === "away") paint({ tabId }, ...look);
  }
}

waiting.onChange.addEventListener("change", () => showWaiting(false));
