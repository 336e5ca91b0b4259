import sys

from proxy_addons.patches.large_reads import READ_SIZE
from tests.support.proxy import Proxy
from tests.support.web import Reply

# The proxy, printing the size of each piece that it relays. It pauses, so that data builds up.
SLOW_PROXY = """
import time
from mitmproxy.proxy.layers import TCPLayer
from proxy_addons.__main__ import main

def counted(layer, event, relay=TCPLayer.relay_messages):
    print(len(getattr(event, "data", b"")))
    time.sleep(0.01)
    return relay(layer, event)

TCPLayer.relay_messages = counted
main()
"""


def test_a_download_crosses_mitmproxys_layers_in_large_pieces(home, web):
    web["https://paypal.com/file"] = Reply(body := bytes(10_000_000), "video/mp4")
    with Proxy(home, web).start(sys.executable, "-c", SLOW_PROXY) as proxy:
        assert proxy.get("https://paypal.com/file").content == body
    _, *sizes = proxy.log.read_text().split()
    assert max(map(int, sizes)) > READ_SIZE // 2
