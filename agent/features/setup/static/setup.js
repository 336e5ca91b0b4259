// Tests each step of the set-up from inside the browser that is being set up.

const RETEST_MS = 2000;
// A browser writes its history within about ten seconds.
const HISTORY_LOOKS = 10;
const HISTORY_PAUSE_MS = 2500;
const CHOOSE = "If this browser has a history, choose it below.";
const WRITE_AGAIN = "Write its folder again, and reload it in the browser.";
const EXTENSION_STATES = {
  working: ["good", "Working"],
  unpaired: ["bad", "Not paired", `The extension’s key was removed. ${WRITE_AGAIN}`],
  away: ["bad", "Not connected", `The extension cannot reach the agent. ${WRITE_AGAIN}`],
};

const works = { proxy: false, extension: false };
let isProxied = false;
const { probe } = document.querySelector(".steps").dataset;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function show(id, tone, text) {
  const chip = document.getElementById(id);
  chip.className = `chip ${tone}`;
  if (chip.textContent !== text) chip.textContent = text; // Or a screen reader repeats it.
}

function sumUp() {
  const isUnsafe = isProxied && document.getElementById("unguarded");
  const isWorking = (works.proxy || works.extension) && !isUnsafe;
  // The proxy's warnings do not apply to a browser that has only the extension.
  document.getElementById("by-proxy").classList.toggle("unused", works.extension && !isProxied);
  document.getElementById("working").hidden = !isWorking;
  document.getElementById("shortcut").hidden = isWorking;
}

// The extension notes on the root element whether the agent has answered it.
function testExtension() {
  const { extension } = document.documentElement.dataset;
  const [tone, verdict, advice] = EXTENSION_STATES[extension] ?? ["", "Not in use"];
  show("extension", tone, verdict);
  Object.assign(document.getElementById("extension-advice"), { hidden: !advice, textContent: advice });
  works.extension = extension === "working";
  sumUp();
}

function reaches(scheme) {
  const options = { mode: "no-cors", cache: "no-store", signal: AbortSignal.timeout(10_000) };
  return fetch(`${scheme}://${probe}`, options).then(() => true, () => false);
}

async function testProxyAndTrust() {
  const [plain, trusted] = await Promise.all([reaches("http"), reaches("https")]);
  const proxied = (isProxied = plain || trusted);
  show("proxy", proxied ? "good" : "warn", proxied ? "Working" : "Not in use yet");
  if (proxied) show("trust", trusted ? "good" : "warn", trusted ? "Trusted" : "Not trusted yet");
  else show("trust", "", "Tested after step 2");
  works.proxy = trusted && !document.getElementById("unguarded");
  if (works.proxy) show("by-proxy-state", "good", "Working");
  else show("by-proxy-state", proxied ? "warn" : "", proxied ? "Finish step 1" : "Not in use");
  sumUp();
  if (!trusted) setTimeout(testProxyAndTrust, RETEST_MS);
}

function advise(tone, verdict, advice) {
  show("history", tone, verdict);
  Object.assign(document.getElementById("history-advice"), { hidden: false, textContent: advice });
}

async function testHistory() {
  // No other window has been at this address, so only this browser's history can show it.
  const query = `?test=${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  history.replaceState(null, "", `/setup${query}`);
  let answer = null;
  for (let look = 0; look < HISTORY_LOOKS; look++) {
    answer = await (await fetch(`/setup/history${query}`)).json();
    document.getElementById("history-advice").hidden = true;
    if (answer === "shown") return show("history", "good", "Working");
    if (answer.error) advise("bad", "Cannot be read", answer.error);
    if (answer === "not checked") {
      advise("warn", "No history found", `Private windows here are learned too. ${CHOOSE}`);
    }
    await pause(HISTORY_PAUSE_MS);
  }
  if (answer === "not shown") {
    const advice = "Nothing is learned from this window. That is right if it is private.";
    advise("warn", "Not in any history", `${advice} Otherwise, have the browser keep a history. ${CHOOSE}`);
  }
}

testProxyAndTrust();
testExtension();
new MutationObserver(testExtension).observe(document.documentElement, { attributes: true });
if (document.getElementById("history")) testHistory();
