// Completion under the search box, from the agent alone. It follows ARIA's combobox pattern.

const BOX = "form.search-box input[name=q]";
const list = Object.assign(document.createElement("ul"), { id: "suggestions", role: "listbox", hidden: true });
list.ariaLabel = "Suggestions from your reading";
let box, typed, latest;

function prepare(input) {
  box = Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", autocomplete: "off" });
  box.setAttribute("aria-controls", list.id);
  box.form.append(list);
}

function offer(texts) {
  const option = (textContent, place) =>
    Object.assign(document.createElement("li"), { id: `suggestion-${place}`, role: "option", dir: "auto", textContent });
  list.replaceChildren(...texts.map(option));
  list.hidden = !texts.length;
  box.ariaExpanded = String(!list.hidden);
  box.removeAttribute("aria-activedescendant");
}

function close() {
  latest?.abort();
  offer([]);
}

// The arrows go round the suggestions and the text as it was typed.
function step(by) {
  latest.abort();
  const ring = [null, ...list.children];
  const chosen = ring.at((ring.indexOf(list.querySelector("[aria-selected=true]")) + by) % ring.length);
  for (const option of list.children) option.ariaSelected = String(option === chosen);
  box.setAttribute("aria-activedescendant", chosen?.id ?? "");
  box.value = chosen?.textContent ?? typed;
}

document.addEventListener("input", async ({ target }) => {
  if (!target.matches(BOX)) return;
  if (!box) prepare(target);
  typed = box.value;
  latest?.abort();
  const { signal } = (latest = new AbortController());
  try {
    const response = await fetch(`/api/suggest?${new URLSearchParams({ q: typed })}`, { signal });
    offer((await response.json())[1] ?? []);
  } catch {
    if (!signal.aborted) offer([]);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.target !== box || list.hidden || event.isComposing) return;
  if (event.key === "Escape") {
    box.value = typed;
    close();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    step(event.key === "ArrowDown" ? 1 : -1);
  } else return;
  event.preventDefault();
});
document.addEventListener("focusout", ({ target }) => target === box && close());
document.addEventListener("submit", ({ target }) => target === box?.form && close());
list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
list.addEventListener("click", ({ target }) => {
  if (target.role !== "option") return;
  box.value = target.textContent;
  box.form.requestSubmit();
});
