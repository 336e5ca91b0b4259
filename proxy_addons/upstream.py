"""How sites are reached: through `network.upstream_proxy`, and trusting `network.ca_file`."""

import base64
import ssl
from pathlib import Path
from urllib.parse import unquote, urlsplit

import certifi
from mitmproxy import http

from agent.base.config import Network
from agent.base.errors import BadUsage
from agent.base.home import Home


def mode(network: Network) -> str:
    if not network.upstream_proxy:
        return "regular"
    address = urlsplit(network.upstream_proxy)
    return f"upstream:{address.scheme}://{address.netloc.rpartition('@')[2]}"


def authorities(home: Home, network: Network) -> str:
    """A file of the usual authorities and the user's, since mitmproxy reads only one."""
    if not network.ca_file:
        return certifi.where()
    trusted = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        trusted.load_verify_locations(network.ca_file)
    except OSError as error:
        raise BadUsage(f"network.ca_file holds no certificate: {network.ca_file}") from error
    bundle = home.ca_dir / "upstream.bundle"
    extra = Path(network.ca_file).read_text("utf-8-sig", errors="replace")
    home.write(bundle, f"{certifi.contents()}\n{extra}")
    return str(bundle)


class UpstreamLogin:
    """Sends the credentials in the upstream proxy's address to that proxy, and to no site."""

    def __init__(self, network: Network) -> None:
        login = unquote(urlsplit(network.upstream_proxy).netloc.rpartition("@")[0])
        self._credentials = login and f"Basic {base64.b64encode(login.encode()).decode()}"

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if self._credentials:
            flow.request.headers["Proxy-Authorization"] = self._credentials

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        # Only requests to the proxy itself have an absolute URL. Those in a tunnel go to the site.
        if flow.request.scheme == "http" and flow.request.authority:
            self.http_connect_upstream(flow)
