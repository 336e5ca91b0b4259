// Tests each step of the set-up from inside the browser that is being set up.

const RETEST_MS = 2000;
// A browser writes its history within about ten seconds, and each look copies the file.
const HISTORY_LOOKS = 5;
const HISTORY_PAUSE_MS = 5000;

const { probe } = document.querySelector(".steps").dataset;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function show(id, tone, text) {
  const chip = document.getElementById(id);
  chip.className = `chip ${tone}`;
  if (chip.textContent !== text) chip.textContent = text; // Or a screen reader repeats it.
}

function reaches(scheme) {
  const options = { mode: "no-cors", cache: "no-store", signal: AbortSignal.timeout(10_000) };
  return fetch(`${scheme}://${probe}`, options).then(() => true, () => false);
}

async function testProxyAndTrust() {
  const [plain, trusted] = await Promise.all([reaches("http"), reaches("https")]);
  const proxied = plain || trusted;
  show("proxy", proxied ? "good" : "warn", proxied ? "Working" : "Not in use yet");
  if (proxied) show("trust", trusted ? "good" : "warn", trusted ? "Trusted" : "Not trusted yet");
  else show("trust", "", "Tested after step 2");
  document.getElementById("working").hidden = !trusted;
  document.getElementById("shortcut").hidden = trusted;
  if (!trusted) setTimeout(testProxyAndTrust, RETEST_MS);
}

async function testHistory() {
  for (let look = 0; look < HISTORY_LOOKS; look++) {
    const answer = await (await fetch("/setup/history")).json();
    if (answer === true) return show("history", "good", "Working");
    if (answer.error) return show("history", "bad", answer.error);
    await pause(HISTORY_PAUSE_MS);
  }
  show("history", "warn", "This window is private, or its browser is not chosen");
}

testProxyAndTrust();
if (document.getElementById("history")) testHistory();
