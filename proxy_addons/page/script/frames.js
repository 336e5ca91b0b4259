// Putting our cross-origin frames into the page, and talking to them.

// Shadow styles marked important beat the site's, and need no exception from its policy.
const FRAME_STYLES = `
  :host { all: initial !important; display: block !important; }
  :host([data-role=badge]), :host([data-role=marks]) {
    position: absolute !important; inset: 0 0 auto 0 !important;
    z-index: 2147483647 !important; pointer-events: none !important;
  }
  div { display: block; overflow: clip; }
  div[hidden] { visibility: hidden; }
  iframe { display: block; width: 100%; height: 0; border: 0; color-scheme: light; }
  :host([data-role=badge]) iframe {
    position: fixed; left: 4px; bottom: 4px; width: 24px; height: 24px; pointer-events: auto;
  }
  @media print { :host([data-role]) { display: none !important; } }
`;

function listen(target, types, listener) {
  for (const type of types.split(" ")) {
    target.addEventListener(type, listener, { capture: true, passive: true });
  }
}

// Resolves once the frame has answered. Until then it is hidden, because a frame that was blocked
// or could not load is an opaque error page. The answer never depends on the profile.
function openFrame(role, title, place) {
  const host = document.createElement("personal-searcher");
  const shadow = host.attachShadow({ mode: "closed" });
  const styles = new CSSStyleSheet();
  styles.replaceSync(FRAME_STYLES);
  shadow.adoptedStyleSheets = [styles];
  const box = shadow.appendChild(document.createElement("div"));
  const iframe = box.appendChild(document.createElement("iframe"));
  Object.assign(iframe, { title, src: `${location.protocol}${FRAME}?${role}` });
  host.dataset.role = role;
  box.hidden = true;
  place(host);

  let state = null;
  const frame = { host, box, iframe };
  // Sends the latest state of something, unless the frame already has it.
  frame.update = (message) => {
    if (JSON.stringify(message) !== JSON.stringify(state)) frame.send((state = message));
  };
  return new Promise((resolve) => {
    // A frame loads again whenever the site moves it, or we put it back.
    iframe.onload = () => {
      // A private channel keeps our messages away from the site's own listeners.
      const { port1, port2 } = new MessageChannel();
      box.hidden = true;
      port1.onmessage = ({ data }) => {
        box.hidden = Boolean(data.hidden);
        frame.send = (message) => port1.postMessage(message);
        frame.greeting = data;
        if (state) frame.send(state);
        resolve(frame);
      };
      iframe.contentWindow.postMessage(location.href, "*", [port2]);
    };
  });
}

// After the body, where the site's layout and frameworks are least likely to meet it.
function besideBody(host) {
  if (!host.isConnected) document.documentElement.append(host);
}

// Calls `work` soon after the document changes or `request` is called, never in a hidden tab, and
// rarely enough that a page which changes all the time spends about 2% of its time on us.
function afterChanges(work) {
  const SOON_MS = 80;
  let timer = null;
  let rest = SOON_MS;
  const changes = new MutationObserver(() => request());
  function run() {
    const began = performance.now();
    timer = null;
    work();
    rest = Math.max(SOON_MS, 50 * (performance.now() - began));
    changes.observe(document, {
      subtree: true, childList: true, attributes: true, characterData: true,
    });
  }
  function schedule(delay) {
    changes.disconnect();
    clearTimeout(timer);
    const mine = setTimeout(() => requestAnimationFrame(() => timer === mine && run()), delay);
    timer = mine;
  }
  function request() {
    if (timer === null) schedule(rest);
  }
  run();
  return { request, whenStill: () => schedule(SOON_MS) };
}
