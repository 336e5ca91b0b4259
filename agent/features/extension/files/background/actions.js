// What the user does outside the page: bookmarks, saved passages and the address bar's keyword.

import { Away, known } from "./agent.js";
import { connection } from "./observing.js";
import { pauseOf, refusalOf } from "./rules.js";
import * as toolbar from "./toolbar.js";
import * as waiting from "./waiting.js";

const MOST_FOLDERS = 32;

// Sends an action on a tab's page, and returns the sentence that says what became of it.
export async function act(tab, name, details) {
  await connection();
  const status = await toolbar.statusOf(tab);
  const refusal = (await refusalOf(tab.url)) || pauseOf(await known());
  if (refusal) throw new Error(refusal.explanation);
  // A passage or a title is some of the page's text, and leaves only if the rest may.
  const isRefused = !status || status.state === "ignored" || status.withhold;
  if (name !== "rate" && isRefused && status?.state !== "away") {
    throw new Error(status?.state === "ignored" ? status.explanation : "This page is not observed.");
  }
  const message = { url: tab.url, began: Date.now(), ...details };
  try {
    return (await waiting.send(name, message)).notice;
  } catch (error) {
    if (!(error instanceof Away)) throw error;
    await waiting.add(crypto.randomUUID(), name, message);
    return null;
  }
}

async function actAndShow(tab, name, details, showProblem) {
  try {
    const explanation = await act(tab, name, details);
    if (explanation) await toolbar.show(tab.id, tab.url, { state: "learned", explanation });
  } catch (error) {
    const status = { state: "problem", explanation: error.message, withhold: true };
    if (showProblem) await toolbar.show(tab.id, tab.url, status);
  }
}

async function foldersAbove({ parentId }) {
  const [parent] = await chrome.bookmarks.get(parentId);
  const isBuiltIn = !parent.parentId || !(await chrome.bookmarks.get(parent.parentId))[0].parentId;
  return isBuiltIn ? [] : [...(await foldersAbove(parent)), parent.title];
}

// Only that of an open page counts. Others come from syncing, an import or a private window.
async function bookmarked(id) {
  const [bookmark] = await chrome.bookmarks.get(id);
  const tab = bookmark.url && (await chrome.tabs.query({})).find(({ url }) => url === bookmark.url);
  if (!tab) return;
  const folder = (await foldersAbove(bookmark)).slice(0, MOST_FOLDERS);
  await actAndShow(tab, "bookmark", { title: bookmark.title, folder }, false);
}

chrome.bookmarks.onCreated.addListener(bookmarked);
// The star makes a bookmark at once, and choosing its folder then moves it.
chrome.bookmarks.onMoved.addListener(bookmarked);

async function addMenu() {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "passage",
    title: "Save as a note on this page",
    contexts: ["selection"],
    documentUrlPatterns: ["http://*/*", "https://*/*"],
  });
}

chrome.runtime.onInstalled.addListener(addMenu);
chrome.runtime.onStartup.addListener(addMenu);
chrome.contextMenus.onClicked.addListener(({ selectionText, editable, frameId }, tab) => {
  if (!editable && !frameId) return actAndShow(tab, "passage", { text: selectionText }, true);
  const explanation = "Text in a field or in an embedded page is not saved.";
  return toolbar.show(tab.id, tab.url, { state: "problem", explanation, withhold: true });
});

// This key cannot read the history, so the keyword leads to the agent's own page.
chrome.omnibox.setDefaultSuggestion({ description: "Search the pages that you have read" });
chrome.omnibox.onInputEntered.addListener(async (q, disposition) => {
  const { ui } = await known();
  const url = ui ? `${ui}/reading?${new URLSearchParams({ q })}` : "/popup/popup.html";
  if (disposition === "currentTab") chrome.tabs.update({ url });
  else chrome.tabs.create({ url, active: disposition === "newForegroundTab" });
});
