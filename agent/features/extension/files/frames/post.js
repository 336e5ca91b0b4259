// How the extension's frames reach the service: through the background, which alone has the key.

function post(name, body) {
  return chrome.runtime.sendMessage({ kind: "call", name, body });
}
