from types import SimpleNamespace

from mitmproxy import tls
from mitmproxy.test import tflow

from agent.base.tunnels import Tunnels
from proxy_addons.auto_tunnel import AutoTunnel
from proxy_addons.local_hosts import LocalHosts
from tests.support.proxy import NAVIGATION


def handshake(host):
    server = tflow.tserver_conn()
    vars(server)["address"] = host, 443
    return tls.TlsData(server, SimpleNamespace(server=server))


def test_a_site_is_handed_over_although_another_handshake_with_it_has_begun(home):
    addon = AutoTunnel(tunnels := Tunnels(home), LocalHosts())
    addon.tls_failed_server(handshake("site.example"))
    addon.tls_start_server(handshake("site.example"))
    flow = tflow.tflow()
    flow.request.host = "site.example"
    flow.request.headers.update(NAVIGATION)
    addon.requestheaders(flow)
    assert flow.response.headers["Refresh"] == "2"
    assert tunnels.covers("site.example")
