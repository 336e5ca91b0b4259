"""The proxy auto-configuration file that points a browser at the proxy."""

import base64
import json

from agent.base.addresses import PRIVATE_DOMAINS, is_private_host
from agent.base.config import Settings

MEDIA_TYPE = "application/x-ns-proxy-autoconfig"

_SCRIPT = """\
function FindProxyForURL(url, host) {{
  // DIRECT keeps the web working while the proxy is stopped.
  var proxy = "PROXY 127.0.0.1:{port}; DIRECT";{rules}}}
"""

# The rules use patterns, because `isInNet` would look up every name before its request.
_RULES = r"""
  function within(domain) { return dnsDomainIs("." + host, domain); }
  host = host.toLowerCase().replace(/^\[|[\].]$/g, "");
  if (%(observed)s.some(within)) return proxy;
  if (within(".localhost") || /^(127\.[\d.]+|::1)$/.test(host)) return "DIRECT";

  // The proxy keeps public pages off the local network, but only where it can see who is asking.
  if (/^(http|ws):/.test(url)) return proxy;
  if (/^[\d.]+$/.test(host)) {
    var ours = /^(0|10|169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\./;
    var shared = /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\./;
    return ours.test(host) || shared.test(host) ? "DIRECT" : proxy;
  }
  if (host.indexOf(":") >= 0) return /^[23][0-9a-f]{3}:/.test(host) ? proxy : "DIRECT";
  return host.indexOf(".") < 0 || %(local)s.some(within) ? "DIRECT" : proxy;
"""

_FIREFOX_RULES = r"""
  // Firefox lets a page that came through a proxy reach any local address, so the proxy must judge.
  return /^http:\/\/(\w+\.localhost|127\.0\.0\.1):%(ui_port)d\//.test(url) ? "DIRECT" : proxy;
"""


def script(settings: Settings, *, for_firefox: bool = False) -> str:
    """The PAC script. It is served without the token, so it names as few user sites as it can."""
    observed = [f".{host}" for host in settings.privacy.always if is_private_host(host)]
    rules = (_FIREFOX_RULES if for_firefox else _RULES) % {
        "ui_port": settings.ui.port,
        "observed": json.dumps(observed),
        "local": json.dumps(PRIVATE_DOMAINS),
    }
    return _SCRIPT.format(port=settings.proxy.port, rules=rules)


def served_url(ui_port: int) -> str:
    return f"http://127.0.0.1:{ui_port}/proxy.pac"


def inline_url(text: str) -> str:
    """A script as an address that needs no server."""
    return f"data:{MEDIA_TYPE};base64,{base64.b64encode(text.encode()).decode()}"
