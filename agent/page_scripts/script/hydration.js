const patched = new WeakSet();

// Frameworks hydrate a page by walking it with these two properties, at any time after our frames
// were added. On meeting a node that its server did not send, React 18 or Svelte builds the page
// anew and erases what was typed. So on `target`, a node or a prototype, they skip our elements.
function hideFromHydration(target) {
  if (!target || patched.has(target)) return;
  patched.add(target);
  for (const name of ["firstChild", "nextSibling"]) {
    const { get } = Object.getOwnPropertyDescriptor(Node.prototype, name);
    Object.defineProperty(target, name, {
      configurable: true,
      get() {
        const node = get.call(this);
        return node?.localName === HOST_TAG ? node.nextSibling : node;
      },
    });
  }
}
