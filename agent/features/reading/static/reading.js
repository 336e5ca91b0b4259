// Results follow the typing, and the reader opens at the query's words. Both pages work without this.

import { call } from "./calls.js";

const form = document.querySelector("#ask");
let latest; // The request for what is in the form now.

async function search() {
  const address = `/reading?${new URLSearchParams(new FormData(form))}`;
  latest?.abort();
  latest = new AbortController();
  try {
    const response = await call(address, { signal: latest.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // Half a query, such as a lone minus term, is no reason to show an error.
    if (!response.ok) return;
    for (const part of ["#found", "#web"]) {
      document.querySelector(part).replaceWith(page.querySelector(part));
    }
    history.replaceState(null, "", address);
  } catch (error) {
    if (error.name === "AbortError") return;
    const notice = { className: "notice bad", role: "alert", textContent: error.message };
    document.querySelector("#found").replaceChildren(Object.assign(document.createElement("p"), notice));
  }
}

let pause;
form?.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(search, 80);
});
document.querySelector(".prose mark")?.scrollIntoView({ block: "center" });
