"""Starting the agent when the user logs in: one file, in the place each system looks."""

import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path

from platformdirs import user_config_path

from agent.base import processes
from agent.base.home import Home
from agent.features.setup.command import NAME


def entry() -> Path:
    windows = Path(os.environ.get("APPDATA", ""), "Microsoft/Windows/Start Menu/Programs/Startup")
    return {
        "darwin": Path.home() / f"Library/LaunchAgents/{NAME}.plist",
        "win32": windows / f"{NAME}.cmd",
    }.get(sys.platform, user_config_path() / f"autostart/{NAME}.desktop")


def enable(home: Home) -> None:
    path = entry()
    describe = {".plist": _launch_agent, ".cmd": _batch_file, ".desktop": _desktop_entry}
    path.parent.mkdir(parents=True, exist_ok=True)
    variable = f"PERSONAL_SEARCHER_HOME={home.path}"
    home.write(path, describe[path.suffix](variable, processes.service(home).command))


def disable() -> bool:
    """Remove the entry, and say whether there was one."""
    existed = entry().exists()
    entry().unlink(missing_ok=True)
    return existed


def _desktop_entry(variable: str, command: list[str]) -> str:
    line = " ".join(map(_desktop_argument, ["env", variable, *command]))
    return f"[Desktop Entry]\nType=Application\nName={NAME}\nExec={line}\nNoDisplay=true\n"


def _desktop_argument(text: str) -> str:
    """Escaped twice, as the Desktop Entry Specification asks: as an argument, then as a value."""
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", text) + '"'
    return quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")


def _launch_agent(variable: str, command: list[str]) -> str:
    job = {
        "Label": NAME,
        "ProgramArguments": ["/usr/bin/env", variable, *command],
        "RunAtLoad": True,
        # If the service is killed, launchd must leave the proxy alive to restart it.
        "AbandonProcessGroup": True,
    }
    return plistlib.dumps(job).decode()


def _batch_file(variable: str, command: list[str]) -> str:
    lines = [
        "@chcp 65001 >nul",  # The rest is UTF-8.
        f'@set "{variable}"',
        f'@start "{NAME}" /min {subprocess.list2cmdline(command)}',
    ]
    return "".join(f"{line}\r\n" for line in lines).replace("%", "%%")
