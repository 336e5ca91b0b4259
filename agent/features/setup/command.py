"""What the user has to type to reach us."""

import shlex
import shutil
import sysconfig
from pathlib import Path

NAME = "personal-searcher"


def as_typed() -> str:
    """Our name if it is on the PATH. In a clone it is not, and the whole path is needed."""
    if shutil.which(NAME):
        return NAME
    return shlex.quote(Path(sysconfig.get_path("scripts"), NAME).as_posix())
