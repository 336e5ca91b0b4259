"""This installation's certificate authority, as browsers and certificate stores name it."""

import hashlib
import ssl
import subprocess

from agent.base.errors import Failure
from agent.base.home import Home
from agent.base.processes import python_module


def certificate(home: Home) -> bytes:
    """The CA's certificate as DER. The proxy makes it first if it has never run."""
    if not home.ca_cert.exists():
        subprocess.run(python_module("proxy_addons.authority"), check=False)
    try:
        return ssl.PEM_cert_to_DER_cert(home.ca_cert.read_text())
    except (OSError, ValueError) as error:
        raise Failure(
            f"{home.ca_cert} cannot be read; run `personal-searcher setup --undo`, "
            f"then delete {home.ca_dir} to get a new certificate."
        ) from error


def thumbprint(home: Home) -> str:
    return hashlib.sha1(certificate(home), usedforsecurity=False).hexdigest()
