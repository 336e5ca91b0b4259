// The link's code is in the fragment, which only a script can read. The user still presses Pair.

function takeCode() {
  if (!location.hash) return;
  document.querySelector("[name=link]").value = location.href;
  document.querySelector("#paste").hidden = true;
  document.querySelector("[role=alert]")?.remove();
}

takeCode();
addEventListener("hashchange", takeCode);
