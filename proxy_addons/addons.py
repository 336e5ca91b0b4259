"""The addons, in the order in which they see a flow. `mitmdump -s` can load this file."""

from agent.config import LiveSettings
from agent.home import Home
from agent.tunnels import Tunnels
from proxy_addons import patches
from proxy_addons.courier import Courier
from proxy_addons.documents import Documents
from proxy_addons.frame import Frame
from proxy_addons.local_addresses import LocalAddresses
from proxy_addons.local_hosts import LocalHosts
from proxy_addons.patches.tls_alerts import TlsAlerts
from proxy_addons.streaming import Streaming
from proxy_addons.trouble import Trouble
from proxy_addons.tunnelling import Tunnelling

patches.apply()

home = Home.locate()
settings = LiveSettings(home)
courier = Courier(home)
tunnels = Tunnels(home)
local = LocalHosts()

addons = [
    Frame(courier),
    Tunnelling(home, settings, tunnels, local),
    LocalAddresses(settings, tunnels, local),
    Trouble(tunnels, local),
    Streaming(),
    TlsAlerts(),
    Documents(home, settings, tunnels, local, courier),
]
