// What every frame shares: one connection to the page above it, and calls to the service. The
// proxy and the extension each bring their own `post`.

// A page can forge any message, and millions of empty objects would stall the service's parser.
const MOST_VALUES = 5000;

// Set by the browser, so it is the one thing about a message that the page cannot forge.
let origin = null;

// Resolves to the service's answer, or to null when there is none: pages then carry on without us.
async function call(name, message) {
  let values = 0;
  function checked(_, value) {
    if (++values > MOST_VALUES) throw new RangeError("The message has too many parts.");
    // Text that was cut to length may end in half a character.
    return value?.toWellFormed?.() ?? value;
  }
  try {
    return await post(name, JSON.stringify({ ...message, origin }, checked));
  } catch {
    return null;
  }
}

// `greet` makes the only message that ever goes back, so it must not depend on the profile.
function serve(receive, greet = () => ({})) {
  addEventListener("message", async (event) => {
    const [port] = event.ports;
    if (origin || !port || parent !== top || event.source !== top) return;
    origin = event.origin;
    port.onmessage = ({ data }) => receive(data);
    port.postMessage(await greet(event.data));
  });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
