"""What runs in the browser: one script, and the cross-origin frames it talks to.

The script (`script/`) only measures and sends, since behind the proxy it shares a world with the
site. The frames (`frames/`) live where the site cannot read them; they ask the service and draw.
This module joins the files for the proxy. The extension's manifest and pages name the same files.
"""

from importlib.resources import files

HOST = "agent.invalid"
FRAME_PATH = "/frame"
ROLES = {"badge": ("reporter", "badge"), "marks": ("marks", "serve_marks"), "results": ("results",)}
"""Each frame's own scripts. Its role is its query string, which a policy does not compare."""

POSTING_ENGINES = ("startpage.com", "html.duckduckgo.com", "lite.duckduckgo.com")
"""Their result pages answer a form, and need the script all the same. They are never learned."""


def frame_url(scheme: str) -> str:
    """The address of the frames on a page of this scheme."""
    return f"{scheme}://{HOST}{FRAME_PATH}"


def source(*names: str) -> str:
    """These files of the package, joined, without indentation and comment lines."""
    texts = (files(__name__).joinpath(name).read_text("utf-8") for name in names)
    lines = (line.strip() for text in texts for line in text.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))


_PARTS = ("host", "hydration", "frames", "corner", "reading", "links", "results", "ready", "start")
SCRIPT = (
    f'(() => {{"use strict";\nconst FRAME = "//{HOST}{FRAME_PATH}";\n'
    + source(*(f"script/{part}.js" for part in _PARTS))
    + "\n})()"
).encode("ascii")
