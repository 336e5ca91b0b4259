"""The addons, in the order in which they see a flow. `mitmdump -s` can load this file."""

from agent.config import LiveSettings
from agent.home import Home
from proxy_addons.courier import Courier
from proxy_addons.documents import Documents
from proxy_addons.frame import Frame
from proxy_addons.streaming import Streaming

home = Home.locate()
settings = LiveSettings(home)
courier = Courier(home, settings)

addons = [
    Frame(courier),
    Streaming(),
    Documents(home, settings, courier),
]
