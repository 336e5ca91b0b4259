// The one part that runs in the site's own world. It hears nothing but which node to patch.
addEventListener("personal-searcher-hide", ({ target }) => {
  if (!document.querySelector(HOST_TAG)) return;
  hideFromHydration(target === document ? Node.prototype : target);
}, true);
