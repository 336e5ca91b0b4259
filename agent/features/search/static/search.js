// Conveniences for the search page, which works without them. It runs while the page is still
// arriving, so it listens on the document.

import "./drafts.js";

let latest; // the request for the controls' newest values

// Ranks again in place, so that the slider keeps the focus. The engines' answers are cached.
async function apply(form) {
  const address = `/search?${new URLSearchParams(new FormData(form))}`;
  if (document.readyState === "loading") return location.replace(address);
  latest?.abort();
  latest = new AbortController();
  try {
    const response = await fetch(address, { signal: latest.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.querySelector("#found")) return location.replace(address);
    for (const part of ["#found", ".tabs", ".search-box [name=topic]"]) {
      document.querySelector(part).replaceWith(page.querySelector(part));
    }
    document.querySelector("#better").hidden = true;
    history.replaceState(null, "", address);
  } catch (error) {
    if (error.name !== "AbortError") location.replace(address);
  }
}

// Links hold the exact address, so a click is reported beside it, with the results above it.
function noteClick(event) {
  const clicked = event.target.closest(".target[data-number]");
  if (!clicked || event.button > 1) return;
  const links = visibleResults();
  const numbers = links.slice(0, links.indexOf(clicked) + 1).map((link) => link.dataset.number);
  navigator.sendBeacon(`${document.querySelector("#found").dataset.clicks}?results=${numbers}`);
}

function visibleResults() {
  return [...document.querySelectorAll(".target")].filter((link) => link.checkVisibility());
}

function step(by) {
  const links = visibleResults();
  const current = document.activeElement.closest(".result")?.querySelector(".target");
  links[links.indexOf(current) + by]?.focus();
}

function closeActions(except) {
  const open = document.querySelector(".actions[open]");
  if (open && !open.contains(except)) open.open = false;
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "threshold") target.nextElementSibling.value = Number(target.value).toFixed(2);
});
document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("#controls")) apply(target.form);
});
document.addEventListener("auxclick", noteClick);
document.addEventListener("click", (event) => {
  noteClick(event);
  closeActions(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeActions(null);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=range]), select")) return;
  if (event.key === "j") step(1);
  if (event.key === "k") step(-1);
  if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector("input[type=search]");
    box.focus();
    box.select();
  }
});
