// Passes reports of reading to the service. The rendered page stays here until the service asks.

// The page without scripts and without anything that was, or could have been, typed into it. The
// elements that `kept` selects stay all the same.
function withoutValues(html, kept = ":not(*)") {
  const page = new DOMParser().parseFromString(html, "text/html");
  // An icon keeps its label, which may be all that calls a page private.
  const unwanted = `script, style, svg > :not(title), template, textarea, select, output,
    [contenteditable]`;
  for (const part of page.querySelectorAll(`:is(${unwanted}):not(${kept})`)) part.remove();
  for (const field of page.querySelectorAll("input:not([type=submit], [type=button])")) {
    for (const name of field.getAttributeNames()) {
      if (!["type", "name", "id", "autocomplete"].includes(name)) field.removeAttribute(name);
    }
  }
  return page;
}

// Seconds east of UTC. A Firefox that resists fingerprinting claims to be in Reykjavik. Asked
// here, because loading the time zones would take a page's own thread 20 ms.
function utcOffset() {
  const offset = -60 * new Date().getTimezoneOffset();
  if (offset || !navigator.userAgent.includes("Firefox")) return offset;
  return Intl.DateTimeFormat().resolvedOptions().timeZone === "Atlantic/Reykjavik" ? null : 0;
}

// Returns the function that passes a report on. With a new snapshot, that also takes the functions
// that make its `html`, and its `skeleton` if that has to go first.
function reporter(answered) {
  let [latest, unsent, heldSince] = [null, null, null];
  let visibleUntil = 0;
  let edges = 0; // Counts the starts and ends of calls with markup, so it is odd during one.
  // The last report of a view arrives just after its tab was hidden.
  document.addEventListener("visibilitychange", () => (visibleUntil = performance.now() + 2000));

  async function send(report, attached) {
    // A page can forge reports, so ignore those from a hidden tab.
    if (document.hidden && performance.now() > visibleUntil) return;
    const edgesBefore = attached ? ++edges : edges;
    const answer = await call("report", { ...report, ...attached, utc_offset: utcOffset() });
    if (attached) edges++;
    if (!answer) return;
    answered(answer, report);
    // The service takes one piece of markup at a time, and an answer that overlaps one is stale.
    if (!attached && (edges % 2 || edges !== edgesBefore)) return;
    // A service that has been restarted needs the text again.
    if (answer.held_since !== heldSince) [unsent, heldSince] = [latest, answer.held_since];
    if (unsent?.view !== report.view) return;
    const part = unsent.skeleton ? "skeleton" : "html";
    if (!(unsent.skeleton ? answer.wants_skeleton : answer.wants_text)) return;
    const markup = unsent[part]();
    unsent = unsent.skeleton ? { ...unsent, skeleton: null } : null;
    send(report, { [part]: markup });
  }

  return (report, parts) => {
    if (parts) latest = unsent = { view: report.view, ...parts };
    send(report);
  };
}
