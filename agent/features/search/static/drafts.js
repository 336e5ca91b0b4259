// Shows drafts of the results while engines are still to answer, and then the final list.
// Nothing moves once the user has begun to point, scroll or type: the better order is offered instead.

let isInUse = false;

const numberOf = (result) => result.querySelector(".target").dataset.number;

function update() {
  const list = document.querySelector("#results");
  if (!list) return;
  const held = [...list.querySelectorAll(":scope > .draft")];
  if (document.querySelector(".summary[role=status]")) return finish(list, held);
  const draft = [...list.querySelectorAll(".draft-end")].at(-1)?.previousElementSibling.content;
  if (!draft?.childElementCount || (isInUse && held.length)) return;
  for (const result of held) result.remove();
  for (const result of draft.children) result.classList.add("draft");
  list.prepend(draft);
}

function finish(list, held) {
  watcher.disconnect();
  const final = [...list.querySelectorAll(":scope > .result:not(.draft)")];
  const showFinal = () => list.replaceChildren(...final);
  if (!isInUse || !held.length) return showFinal();

  const numbers = held.map(numberOf);
  for (const result of final) if (numbers.includes(numberOf(result))) result.remove();
  for (const result of held) result.classList.remove("draft");
  if (numbers.every((number, place) => final[place] && number === numberOf(final[place]))) return;
  const offer = document.querySelector("#better");
  offer.hidden = false;
  offer.onclick = () => {
    showFinal();
    offer.hidden = true;
    scrollTo(0, 0);
    list.querySelector(".target")?.focus({ preventScroll: true });
  };
}

for (const type of ["pointermove", "pointerdown", "wheel", "scroll", "keydown"]) {
  addEventListener(type, () => (isInUse = true), { once: true, passive: true, capture: true });
}
const watcher = new MutationObserver(update);
watcher.observe(document, { childList: true, subtree: true });
update();
