// A browser cannot show what is wrong with a field that is folded away, so it would do nothing.

document.addEventListener(
  "invalid",
  ({ target }) => {
    for (let fold; (fold = target.closest("details:not([open])")); ) fold.open = true;
  },
  { capture: true },
);
