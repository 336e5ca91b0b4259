// The controls and the ⋯ menus change the list in place, so the focus and the scroll stay.

import { STOPPED, call } from "./calls.js";

const REPLACED = ["#found", ".tabs", ".search-box [name=topic]", ".search-box [name=time]"];
const NOTICE_SECONDS = 8;
const arrived = new Promise((resolve) => {
  if (document.readyState !== "loading") resolve();
  document.addEventListener("DOMContentLoaded", resolve);
});
let latest; // the request for the controls' newest values
let noticeTimer;

async function pageFrom(address, options) {
  const response = await call(address, { headers: { Accept: "text/html" }, ...options });
  const text = await response.text();
  await arrived; // Until then the parser is still writing into the old list.
  return new DOMParser().parseFromString(text, "text/html");
}

function show(page) {
  const wasUnfolded = document.querySelector(".fold[open]");
  for (const part of REPLACED) document.querySelector(part).replaceWith(page.querySelector(part));
  if (wasUnfolded) document.querySelector(".fold")?.setAttribute("open", "");
  document.querySelector("#better").hidden = true;
}

function say(notice) {
  const place = document.querySelector("#said");
  place.replaceChildren(notice ?? "");
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => place.replaceChildren(), 1000 * NOTICE_SECONDS);
}

function sayStopped() {
  say(Object.assign(document.createElement("p"), { className: "notice bad", textContent: STOPPED }));
}

async function applyControls({ form, name }) {
  // Another time range brings other results, which begin on their own first page.
  if (name === "time") form.querySelectorAll("[name=page], [name=sense]").forEach((it) => it.remove());
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  const address = `/search?${new URLSearchParams(chosen)}`;
  latest?.abort();
  const { signal } = (latest = new AbortController());
  try {
    const page = await pageFrom(address, { signal });
    if (signal.aborted) return;
    if (!page.querySelector("#found")) return location.replace(address);
    show(page);
    history.replaceState(null, "", address);
  } catch {
    if (!signal.aborted) sayStopped();
  }
}

// The focus returns to the result's menu or, if the result has gone, to the one in its place.
async function sendChoice(form, button) {
  const menus = () => [...document.querySelectorAll(".actions > summary")].filter((it) => it.checkVisibility());
  const addressOf = (menu) => menu.closest(".result").querySelector(".target").href;
  const used = form.closest(".actions").querySelector("summary");
  const [address, place] = [addressOf(used), menus().indexOf(used)];
  const body = new URLSearchParams(new FormData(form, button));
  const page = await pageFrom(form.action, { method: "POST", body }).catch(sayStopped);
  if (!page) return;
  say(page.querySelector("main > p.notice[role]"));
  if (!page.querySelector("#found")) return;
  show(page);
  const now = menus();
  const next = now.find((menu) => addressOf(menu) === address) ?? now[place] ?? now.at(-1);
  (next ?? document.querySelector("input[type=search]")).focus();
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("#controls")) applyControls(target);
});
document.addEventListener("submit", (event) => {
  if (!event.target.closest(".actions")) return;
  event.preventDefault();
  sendChoice(event.target, event.submitter);
});
