// Reports followed links, and rates or marks an item without losing the reader's place.

import { post } from "./calls.js";

for (const story of document.querySelectorAll(".story")) {
  let reported = false;
  for (const kind of ["click", "auxclick"]) {
    story.querySelector("h3 a").addEventListener(kind, (event) => {
      if (event.button > 1) return;
      reported ||= navigator.sendBeacon(story.dataset.opened);
      story.classList.add("read");
    });
  }

  const form = story.querySelector("form");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const pressed = event.submitter;
    const action = pressed.getAttribute("formaction") ?? form.action;
    const output = form.querySelector("output");
    output.value = "";
    try {
      await post(action, new FormData(form, pressed));
    } catch (error) {
      output.value = error.message;
      return;
    }
    for (const button of form.querySelectorAll("button")) {
      button.ariaPressed = String(button === pressed);
    }
    story.classList.toggle("read", pressed.value !== "no");
  });
}

// Items that were read here have left the list, so the next page begins that much earlier.
document.querySelector(".more a")?.addEventListener("click", ({ currentTarget: link }) => {
  const next = new URL(link.href);
  if (next.searchParams.has("all")) return;
  const skipped = Number(new URLSearchParams(location.search).get("skip"));
  next.searchParams.set("skip", skipped + document.querySelectorAll(".story:not(.read)").length);
  link.href = next;
});
