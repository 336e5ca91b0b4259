// How the proxy's frames reach the service.

async function post(name, body) {
  // The page is often closing, and `keepalive` lets a small request finish after it has.
  const keepalive = body.length < 8000;
  const response = await fetch(`/call/${name}`, { method: "POST", body, keepalive });
  return response.json();
}
