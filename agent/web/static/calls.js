// How a page's script calls the agent. A failure's message is meant for the user.

export const STOPPED = "The agent did not answer, so nothing was changed. Is it running?";

export async function call(address, options = {}) {
  const response = await fetch(address, options).catch((error) => {
    throw options.signal?.aborted ? error : new Error(STOPPED);
  });
  // A reverse proxy answers in place of an agent that is stopped.
  if ([502, 504].includes(response.status)) throw new Error(STOPPED);
  return response;
}

export async function post(address, body) {
  const response = await call(address, { method: "POST", body });
  if (response.ok) return;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The agent could not do that (error ${response.status}).`);
}
