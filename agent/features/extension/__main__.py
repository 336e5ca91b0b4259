"""Writes the archives that the stores take into the named folder. They hold no key."""

import sys
from pathlib import Path

from agent.features.extension import package

(folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
for browser in ("chromium", "firefox"):
    path = folder / f"personal-searcher-{browser}.zip"
    path.write_bytes(package.archive(package.contents(browser)))
    print(path)
