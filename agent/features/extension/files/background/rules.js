// Applies the agent's rules for hosts and addresses, which it sends as patterns.

import { known, Unpaired } from "./agent.js";

let compiled = {};

export function exclusion(url, { version, exclusions }) {
  if (compiled.version !== version) {
    const rows = exclusions.map(([host, path, reason]) => ({
      host: new RegExp(host, "i"), path: new RegExp(path, "i"), reason,
    }));
    compiled = { version, rows };
  }
  const { protocol, hostname, pathname, hash } = URL.parse(url) ?? {};
  if (protocol !== "http:" && protocol !== "https:") return "not a web address";
  const host = hostname.replace(/^\[|\]$|\.+$/g, "");
  const path = pathname + (/^#[/!]/.test(hash) ? hash.split("?")[0] : "");
  return compiled.rows.find((row) => row.host.test(host) && row.path.test(path))?.reason ?? null;
}

export function pauseOf({ pause }) {
  return pause?.until * 1000 > Date.now() ? { state: "paused", explanation: pause.notice } : null;
}

// The status of a page about which nothing may be sent, or null.
export async function refusalOf(url) {
  const agent = await known();
  if (!agent.rules) throw new Unpaired();
  const reason = exclusion(url, agent.rules);
  return reason && ignored(reason);
}

export function ignored(reason) {
  return { state: "ignored", explanation: `Not learned: ${reason}.` };
}
