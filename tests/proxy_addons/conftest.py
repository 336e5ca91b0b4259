import pytest

from tests.support.product import make_home
from tests.support.proxy import Proxy
from tests.support.web import Web


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """One running proxy for a module, in front of `proxy.web`."""
    web = Web(tmp_path_factory.mktemp("web"))
    with Proxy(make_home(tmp_path_factory.mktemp("proxy") / "home", web), web).start() as proxy:
        yield proxy
    web.close()
    assert "Unexpected" not in proxy.log.read_text()
    assert ".example" not in proxy.log.read_text()
