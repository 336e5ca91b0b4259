// The connection to the agent, and what it last said of its rules.

const TIMEOUT_MS = 30_000;
const RULES_TIMEOUT_MS = 3000;
// A reverse proxy gives these when the agent behind it is stopped.
const AWAY_STATUSES = [502, 503, 504];

export class Away extends Error {
  message = "The agent is not answering.";
}

export class Unpaired extends Error {
  message = "This extension is not paired with an agent.";
}

// Content scripts have no need of the key.
chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" });

const written = fetch("/pairing.json").then((file) => file.json(), () => ({}));
// What is stored came from a link or from the agent. A folder that is written anew overrides it.
let loading = Promise.all([written, chrome.storage.local.get("agent")]).then(([file, { agent }]) =>
  agent && agent.writtenKey === file.key ? agent : { ...file, writtenKey: file.key },
);

async function keep(agent) {
  const before = loading;
  loading = Promise.resolve(agent);
  if (JSON.stringify(await before) !== JSON.stringify(agent)) chrome.storage.local.set({ agent });
}

// Its `address`, `key`, `ui`, `rules` and `pause`, as far as they are known.
export function known() {
  return loading;
}

async function request(url, message, headers, timeout) {
  const response = await fetch(url, {
    method: "POST",
    body: JSON.stringify(message),
    headers: { "Content-Type": "application/json", ...headers },
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(timeout),
  }).catch(() => null);
  const answer = await response?.json().catch(() => undefined);
  // A key that has been wrong too often gets 429.
  if (headers.Authorization && [401, 429].includes(response?.status)) throw new Unpaired();
  if (response?.status === 413) throw new Error("The page is too large for the agent.");
  if (answer === undefined || AWAY_STATUSES.includes(response.status)) throw new Away();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export async function post(name, message, timeout = TIMEOUT_MS) {
  const { address, key } = await known();
  if (!key) throw new Unpaired();
  const headers = { Authorization: `Bearer ${key}`, "X-Observer": "extension" };
  return request(`${address}/bridge/${name}`, message, headers, timeout);
}

// Hears of changed rules and of a pause.
export async function refresh() {
  const { key, rules } = await known();
  const answer = await post("rules", { version: rules?.version }, RULES_TIMEOUT_MS);
  const agent = await known();
  if (agent.key === key) await keep({ ...agent, ...answer });
}

export async function pair(text) {
  const link = URL.parse(text.replace(/[\s<>"“”\p{Cf}]/gu, ""));
  const isHere = link?.protocol === "http:" && /^(127\.0\.0\.1|(.+\.)?localhost)$/.test(link.hostname);
  if (!(link?.hash && (isHere || link.protocol === "https:"))) {
    throw new Error("That is no pairing link. One looks like https://agent.example.com/pair#…");
  }
  const { key } = await request(`${link.origin}/pair`, { link: link.href }, {}, TIMEOUT_MS);
  await keep({ address: link.origin, key, writtenKey: (await written).key });
  await refresh();
}
