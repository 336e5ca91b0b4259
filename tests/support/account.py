"""A scratch user account for the product, so that no test touches the real one's browsers."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from huggingface_hub.constants import HF_HUB_CACHE


class Account:
    def __init__(self, folder, product):
        self.home = folder / "account"
        self.programs = folder / "programs"
        self._started = folder / "started"
        self.home.mkdir()
        self.programs.mkdir()
        self._started.touch()
        kept = {name: value for name, value in product.environment.items() if "XDG_" not in name}
        product.environment = kept | {
            "HOME": str(self.home),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
        }

    @property
    def files(self):
        return sorted(self.home.rglob("*"))

    @contextmanager
    def program(self, name, script):
        """Put a shell script first on the product's PATH, and end what it started afterwards."""
        path = self.programs / name
        path.write_text(f'#!/bin/sh\necho $$ >>"{self._started}"\n{script}\n')
        path.chmod(0o755)
        try:
            yield
        finally:
            for number in self._started.read_text().split():
                with suppress(psutil.NoSuchProcess):
                    _end(psutil.Process(int(number)))
            self._started.write_text("")

    def firefox_profile(self):
        """An everyday Firefox profile, as far as finding it and its certificates go."""
        folder = self.home / ".mozilla/firefox/abcd.default"
        folder.mkdir(parents=True)
        with closing(sqlite3.connect(folder / "places.sqlite")):
            pass
        certutil(folder, "-N", "--empty-password")
        return folder


def needs(program):
    return shutil.which(program) or pytest.skip(f"needs {program}")


def certutil(folder, *arguments):
    command = [needs("certutil"), "-d", f"sql:{folder}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _end(process):
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
