// Reports followed links, and rates an item without losing the reader's place.

for (const story of document.querySelectorAll(".story")) {
  let reported = false;
  for (const kind of ["click", "auxclick"]) {
    story.querySelector("h3 a").addEventListener(kind, (event) => {
      if (event.button < 2) reported ||= navigator.sendBeacon(story.dataset.opened);
    });
  }

  const form = story.querySelector("form");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const pressed = event.submitter;
    const answer = await fetch(form.action, { method: "POST", body: new FormData(form, pressed) });
    if (!answer.ok) {
      form.querySelector("output").textContent = (await answer.json()).error;
      return;
    }
    for (const button of form.querySelectorAll("button")) {
      button.ariaPressed = String(button === pressed);
    }
  });
}
