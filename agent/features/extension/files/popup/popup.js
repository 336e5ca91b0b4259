// The toolbar's popup. What shows the profile, or erases any of it, is on the agent's own pages.

const part = (id) => document.getElementById(id);
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });

async function ask(kind, details) {
  const { value, error } = await chrome.runtime.sendMessage({ kind, tab, ...details });
  if (error) throw new Error(error);
  return value;
}

function say(id, text) {
  Object.assign(part(id), { textContent: text || "", hidden: !text });
}

function link(id, href, isShown) {
  Object.assign(part(id), { href, hidden: !isShown });
}

async function show() {
  const { connection, ui, away, status } = await ask("overview");
  const isPaired = connection !== "unpaired";
  part("page").hidden = !isPaired;
  Object.assign(part("pairing"), { hidden: false, open: !isPaired });
  say("away", away);
  if (!isPaired) return;
  const state = status?.state;
  const isSite = /^https?:/.test(tab.url) && !tab.url.startsWith(ui);
  const window = `${ui}/page?${new URLSearchParams({ url: tab.url })}`;
  say("explanation", status?.explanation ?? (away ? "" : "Reload this page to have it observed."));
  part("rating").hidden = away || !["watching", "seen", "learned"].includes(state);
  part("links").hidden = away;
  part("pause").hidden = away || state === "paused";
  link("window", window, isSite && state !== "ignored");
  link("allow", window, isSite && state === "ignored");
  link("exclude", `${window}&exclude`, isSite);
  link("reading", `${ui}/reading`, true);
  link("resume", `${ui}/`, state === "paused");
}

async function perform(kind, details, done) {
  try {
    say("notice", done((await ask(kind, details)) ?? ""));
    part("notice").className = "notice good";
    await show();
  } catch (error) {
    say("notice", error.message);
    part("notice").className = "notice bad";
  }
}

part("rating").addEventListener("click", ({ target: { value } }) => {
  if (value) perform("rate", { rating: Number(value) }, (notice) => notice);
});
part("pause").addEventListener("click", () => perform("pause", {}, () => ""));
part("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  const link = event.target.link.value;
  perform("pair", { link }, () => "Paired. Pages that you open from now on are observed.");
});
show();
