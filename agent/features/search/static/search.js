// Conveniences for the search page, which works without them. It runs while the page is still
// arriving, so it listens on the document.

import "./drafts.js";
import "./in_place.js";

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
  if (!open || open.contains(except)) return;
  if (open.contains(document.activeElement)) open.querySelector("summary").focus();
  open.open = false;
}

document.addEventListener("input", ({ target }) => {
  if (target.id !== "threshold") return;
  const [, words] = JSON.parse(target.dataset.words).findLast(([from]) => from <= target.value);
  target.labels[0].firstElementChild.textContent = words;
  target.nextElementSibling.value = Number(target.value).toFixed(2);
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
