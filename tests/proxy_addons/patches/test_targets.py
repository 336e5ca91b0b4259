import subprocess
import sys
from types import SimpleNamespace

import pytest

from proxy_addons.patches.targets import replace
from tests.support.product import PATIENCE
from tests.support.proxy import Proxy

LAYERS = "mitmproxy.proxy.layers"


@pytest.mark.parametrize(
    ("owner", "caller", "target"),
    [
        (f"{LAYERS}.http._http2:Http2Connection", "handle_h2_event", "acknowledge_received_data"),
        (f"{LAYERS}.http._http1:Http1Connection", "start", "read_headers"),
        (f"{LAYERS}.http._http1", "make_body_reader", "ChunkedReader"),
        ("mitmproxy.proxy.server:ConnectionHandler", "handle_connection", "read"),
        (f"{LAYERS}.tls:TLSLayer", "receive_data", "recv"),
        ("mitmproxy.proxy.server:ConnectionHandler", "open_connection", "transports"),
        ("encodings.idna:Codec", "decode", "ToUnicode"),
    ],
)
def test_the_proxy_does_not_start_when_a_target_is_no_longer_used(home, owner, caller, target):
    code = (
        f"import pkgutil; pkgutil.resolve_name({owner!r}).{caller} = lambda *_: None\n"
        "from proxy_addons.__main__ import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=Proxy(home, None).environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert f"using {target}, which this version does not" in done.stderr


def test_a_name_that_has_left_its_module_is_not_put_back():
    with pytest.raises(AttributeError, match="Reader"):
        replace(SimpleNamespace(), "Reader", object(), lambda module: module.Reader())
