"""The system's Chromium, with real trust in the given authorities and one way out: a proxy."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.product import PATIENCE


@contextmanager
def chromium(playwright, proxy_url, authorities, arguments=(), **options):
    """A Playwright BrowserContext. `options` go to `launch_persistent_context`."""
    if not (program := shutil.which("chromium")) or not shutil.which("certutil"):
        pytest.skip("needs chromium and certutil (Debian: chromium, libnss3-tools)")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        database = Path(home, ".pki", "nssdb")
        database.mkdir(parents=True)
        certutil = ["certutil", "-d", f"sql:{database}"]
        subprocess.run([*certutil, "-N", "--empty-password"], check=True)
        for number, file in enumerate(authorities):
            trust = ["-A", "-t", "C,,", "-n", f"authority {number}", "-i", file]
            subprocess.run([*certutil, *trust], check=True)
        context = playwright.chromium.launch_persistent_context(
            Path(home, "profile"),
            executable_path=program,
            env={**os.environ, "HOME": home},
            args=[
                f"--proxy-server={proxy_url}",
                "--disable-gpu",
                "--disable-quic",
                # Whatever would go round the proxy finds no host but this machine.
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *localhost",
                *arguments,
            ],
            **options,
        )
        context.set_default_timeout(PATIENCE * 1000)
        try:
            yield context
        finally:
            context.close()


def with_extension(playwright, proxy_url, authorities, folder, **options):
    loading = [f"--disable-extensions-except={folder}", f"--load-extension={folder}"]
    return chromium(playwright, proxy_url, authorities, loading, **options)


def browser_for(playwright, product, web, arguments=(), **options):
    """Chromium as a user has it: through the product's proxy, or straight to the played web."""
    if product.home.ca_cert.exists():
        trusted = [product.home.ca_cert, web.ca_file]
        return chromium(playwright, product.proxy_url, trusted, arguments, **options)
    return chromium(playwright, web.url, [web.ca_file], arguments, **options)
