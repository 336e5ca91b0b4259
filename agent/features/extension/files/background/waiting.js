// Views and actions that wait for the agent. It has not judged them yet, so they stay in memory.

import { Away, post, refresh } from "./agent.js";
import { refusalOf } from "./rules.js";

const MOST_WAITING = 100;
const MOST_CHARACTERS = 4_000_000; // A browser gives this store 10 MB.
const PREFIX = "waiting ";
const ALARM = "deliver";

const store = chrome.storage.session;
const loading = store.get(null).then((kept) => {
  const ours = Object.entries(kept).filter(([key]) => key.startsWith(PREFIX));
  return new Map(ours.sort(([, a], [, b]) => a.message.began - b.message.began));
});
let delivery = null;

export const onChange = new EventTarget();

const sizeOf = ({ message }) => (message.html?.length ?? 0) + (message.skeleton?.length ?? 0);
// A view that was closed before its text was taken can teach nothing.
const isComplete = ({ name, message }) => name !== "report" || Boolean(message.html);

export async function count() {
  return [...(await loading).values()].filter(isComplete).length;
}

export async function has(id) {
  return (await loading).has(PREFIX + id);
}

function remove(entries, key) {
  entries.delete(key);
  store.remove(key);
}

// A later message with the same `id` updates the one that waits. Past a limit, the oldest go.
export async function add(id, name, message) {
  const [entries, key] = [await loading, PREFIX + id];
  const { skeleton, html } = entries.get(key)?.message ?? {};
  const entry = { name, message: { skeleton, html, ...message } };
  entries.set(key, entry);
  const size = () => [...entries.values()].reduce((sum, each) => sum + sizeOf(each), 0);
  if (sizeOf(entry) > MOST_CHARACTERS) remove(entries, key);
  while (entries.size > MOST_WAITING || size() > MOST_CHARACTERS) {
    const [incomplete] = [...entries].find(([k, each]) => k !== key && !isComplete(each)) ?? [];
    remove(entries, incomplete ?? entries.keys().next().value);
  }
  if (entries.has(key)) store.set({ [key]: entry });
  if (!(await chrome.alarms.get(ALARM))) chrome.alarms.create(ALARM, { periodInMinutes: 0.5 });
  onChange.dispatchEvent(new Event("change"));
}

// By age and not by time, since the agent's clock may differ from this one.
export function send(name, { began, ...message }) {
  return post(name, { ...message, age: Math.max(0, Date.now() - began) / 1000 });
}

async function deliverOne({ name, message: { skeleton, html, ...message } }) {
  if (await refusalOf(message.url)) return; // The rules may have changed meanwhile.
  let answer = await send(name, message);
  if (answer.wants_skeleton && skeleton) answer = await send(name, { ...message, skeleton });
  if (answer.wants_text && html) await send(name, { ...message, html });
}

async function deliverAll() {
  const entries = await loading;
  if (entries.size) await refresh();
  while (entries.size) {
    const [key, entry] = entries.entries().next().value;
    // What the agent refuses is dropped, or it would hold up the rest.
    await deliverOne(entry).catch((error) => {
      if (error instanceof Away) throw error;
    });
    if (entries.get(key) === entry) remove(entries, key);
    onChange.dispatchEvent(new Event("change"));
  }
  chrome.alarms.clear(ALARM);
}

export async function deliver() {
  if (!(await loading).size) return;
  await (delivery ??= deliverAll().catch(() => {}).finally(() => (delivery = null)));
}

chrome.alarms.onAlarm.addListener(deliver);
