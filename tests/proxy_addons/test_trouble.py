from types import SimpleNamespace

from mitmproxy import tls
from mitmproxy.test import tflow

from agent.tunnels import Tunnels
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.trouble import Trouble
from tests.support.proxy import NAVIGATION


def handshake(host):
    server = tflow.tserver_conn()
    vars(server)["address"] = host, 443
    return tls.TlsData(server, SimpleNamespace(server=server))


def test_a_site_is_handed_over_although_another_handshake_with_it_has_begun(home):
    trouble = Trouble(tunnels := Tunnels(home), LocalHosts())
    trouble.tls_failed_server(handshake("site.example"))
    trouble.tls_start_server(handshake("site.example"))
    flow = tflow.tflow()
    flow.request.host = "site.example"
    flow.request.headers.update(NAVIGATION)
    trouble.requestheaders(flow)
    assert flow.response.headers["Refresh"] == "2"
    assert tunnels.covers("site.example")
