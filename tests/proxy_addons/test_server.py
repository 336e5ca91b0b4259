"""Starting the proxy, alone and inside a user's own mitmdump."""

import base64
import socket
import ssl
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import proxy_addons
from agent.base.config import Network
from agent.base.errors import Failure
from agent.base.home import Home
from proxy_addons import authority, upstream
from tests.support.product import PATIENCE
from tests.support.proxy import ELEMENT, Proxy


def complaint(home):
    done = subprocess.run(
        [sys.executable, "-m", "proxy_addons"],
        env=Proxy(home, None).environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


def test_it_listens_on_loopback_only_and_alone(proxy):
    sockets = psutil.Process(proxy.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", proxy.settings.proxy.port)]
    assert "already running" in complaint(proxy.home)


def test_a_port_in_use_and_a_wrong_ca_file_get_a_sentence_each(home, web):
    proxy = Proxy(home, web)
    with socket.create_server(("127.0.0.1", proxy.settings.proxy.port)):
        assert "is in use; choose another `proxy.port`" in complaint(home)
    proxy.configure({"network.ca_file": str(home.config)})
    assert "network.ca_file holds no certificate" in complaint(home)


def test_a_ca_file_saved_on_windows_is_trusted_beside_the_usual_authorities(home, web, tmp_path):
    (saved := tmp_path / "saved.pem").write_text(
        web.ca_file.read_text(), "utf-8-sig", newline="\r\n"
    )
    authority.ensure(home)
    usual, extended = (
        ssl.create_default_context(cafile=upstream.authorities(home, network)).get_ca_certs(True)
        for network in (Network(), Network(ca_file=str(saved)))
    )
    assert set(extended) == {*usual, ssl.PEM_cert_to_DER_cert(web.ca_file.read_text())}


def test_each_installation_has_its_own_authority_with_a_private_key(tmp_path, home):
    other = Home(tmp_path)
    for each in (home, other):
        authority.ensure(each)
    certificate = home.ca_cert.read_text()
    assert certificate != other.ca_cert.read_text()
    assert "PRIVATE" not in certificate
    assert stat.S_IMODE((home.ca_dir / authority.KEY_FILE).stat().st_mode) == 0o600

    home.ca_cert.unlink()
    authority.ensure(home)
    assert home.ca_cert.read_text() == certificate
    (home.ca_dir / authority.KEY_FILE).write_text(certificate)
    with pytest.raises(Failure, match="is damaged"):
        authority.ensure(home)


def test_the_upstream_proxys_password_reaches_no_site(home, web):
    proxy = Proxy(home, web)
    proxy.configure({"network.upstream_proxy": web.url.replace("//", "//me:p%40ss@")})
    with proxy.start():
        proxy.get("http://plain.example/")
        proxy.get("https://secure.example/")
        with proxy.connect("socket.example:80") as tunnel:
            tunnel.sendall(b"GET / HTTP/1.1\r\nHost: socket.example\r\n\r\n")
            tunnel.recv(4096)
    assert {asked.host: asked.headers["Proxy-Authorization"] for asked in web.asked} == {
        "plain.example": f"Basic {base64.b64encode(b'me:p@ss').decode()}",
        "secure.example": None,
        "socket.example": None,
    }


def test_the_addons_load_in_mitmdump(home, web, tmp_path):
    authority.ensure(home)
    (last := tmp_path / "last.py").write_text("def running(): print('ready')")
    proxy = Proxy(home, web)
    web["https://site.example/"] = "<head></head>Hello"
    with proxy.start(
        Path(sys.executable).with_name("mitmdump"),
        *("-s", Path(proxy_addons.__file__).with_name("addons.py"), "-s", last),
        *("--mode", f"upstream:{web.url}@127.0.0.1:{proxy.settings.proxy.port}"),
        *("--set", f"confdir={home.ca_dir}"),
        *("--set", f"ssl_verify_upstream_trusted_ca={web.ca_file}"),
    ):
        assert ELEMENT in proxy.get("https://site.example/").content
        assert "https://site.example/" in proxy.copies()
        assert proxy.get("https://agent.invalid/frame?badge").status_code == 200
        assert not proxy.decrypts("paypal.com")
    assert "Traceback" not in proxy.log.read_text()
