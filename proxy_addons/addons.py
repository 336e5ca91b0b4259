"""The addons, in the order in which they see a flow. `mitmdump -s` can load this file."""

from agent.base.config import LiveSettings
from agent.base.home import Home
from agent.base.tunnels import Tunnels
from proxy_addons import patches
from proxy_addons.auto_tunnel import AutoTunnel
from proxy_addons.documents import Documents
from proxy_addons.frame_server import FrameServer
from proxy_addons.local_addresses import LocalAddressGuard
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.patches.large_reads import LargeReads
from proxy_addons.patches.tls_alerts import TlsAlerts
from proxy_addons.service_client import ServiceClient
from proxy_addons.streaming import Streaming
from proxy_addons.tunnelling import Tunnelling

patches.apply()

home = Home.locate()
settings = LiveSettings(home)
service = ServiceClient(home)
tunnels = Tunnels(home)
local = LocalHosts()

addons = [
    FrameServer(service),
    Tunnelling(home, settings, tunnels, local),
    LocalAddressGuard(settings, tunnels, local),
    AutoTunnel(tunnels, local),
    Streaming(),
    LargeReads(),
    TlsAlerts(),
    Documents(home, settings, tunnels, local, service),
]
