// The one gate between the tabs and the agent.

import { Away, known, post, refresh, Unpaired } from "./agent.js";
import { documentAt, headersOfSite } from "./responses.js";
import { ignored, pauseOf, refusalOf } from "./rules.js";
import * as toolbar from "./toolbar.js";
import * as waiting from "./waiting.js";

const CALLS = ["report", "links", "followed", "results"];
const AWAY = { state: "away", held_since: "away" };

// "working", "away" or "unpaired".
export async function connection() {
  const state = await refresh().then(
    () => "working",
    (error) => (error instanceof Unpaired ? "unpaired" : "away"),
  );
  toolbar.showWaiting(state === "away");
  if (state === "working") waiting.deliver();
  return state;
}

function refusalOfFetch(url, fetched, { posting_engines }) {
  if (!fetched) return null;
  if (![200, 304].includes(fetched.statusCode)) return ignored("error page");
  const isEngine = posting_engines.some((name) => `.${new URL(url).hostname}`.endsWith(`.${name}`));
  // The answer to a form may repeat what the user typed into it.
  return fetched.method === "GET" || isEngine ? null : ignored("answer to a form");
}

// Answers a page's content script: whether it may start, and what it needs then.
export async function greet({ served, url }, { tab }) {
  const state = await connection();
  const [agent, { origin }] = [await known(), new URL(url)];
  const answer = { isPaired: state !== "unpaired", ownPage: origin === agent.ui && state };
  if (!answer.isPaired || !agent.rules) {
    toolbar.show(tab.id, url, { state: "problem", explanation: new Unpaired().message });
    return answer;
  }
  const fetched = await documentAt(served);
  // An app can move on from an excluded address, so only an excluded site ends here.
  const refusal =
    pauseOf(agent) || (await refusalOf(origin)) || refusalOfFetch(url, fetched, agent.rules);
  const ofAddress = refusal || (await refusalOf(url));
  if (ofAddress) toolbar.show(tab.id, url, ofAddress);
  if (refusal) return answer;
  const document = fetched?.headers;
  const message = { origin, url, document, site: await headersOfSite(url) };
  const mayAsk = !ofAddress && state === "working";
  const opened = (mayAsk && (await post("open", message).catch(() => null))) || { withhold: true };
  return { ...answer, ...opened, isObserved: true, document, signs: agent.rules.signs };
}

// Without the agent nobody can judge a page, so all of it is taken, to be judged on delivery.
async function putOff(report) {
  const pause = pauseOf(await known());
  if (pause) return { ...pause, withhold: true };
  await waiting.add(report.view, "report", report);
  return { ...AWAY, wants_skeleton: true, wants_text: true, withhold: true };
}

async function report(message) {
  const whole = { ...message, site: await headersOfSite(message.url) };
  try {
    if (await waiting.has(whole.view)) await waiting.deliver();
    return await waiting.send("report", whole);
  } catch (error) {
    if (error instanceof Away) return putOff(whole);
    return { state: "problem", explanation: error.message, withhold: true };
  }
}

// Answers a frame's call, or null.
export async function call({ name, body }, { tab }) {
  const message = JSON.parse(body);
  if (!CALLS.includes(name)) return null;
  const refusal = await refusalOf(message.url);
  if (name !== "report") return refusal ? null : post(name, message).catch(() => null);
  const answer = refusal ? { ...refusal, withhold: true } : await report(message);
  toolbar.show(tab.id, message.url, answer);
  return answer;
}
