"""What runs in the browser: one constant inline script, and the cross-origin frames it talks to.

The script (`script/`) shares a world with the site, so it only measures and sends. The frames
(`frames/`) live on `HOST`, where the site cannot read them; they ask the service and draw.
"""

from importlib.resources import files

HOST = "agent.invalid"
FRAME_PATH = "/frame"
ROLES = ("badge", "marks", "results")
"""A frame's role is its query string, which a Content-Security-Policy does not compare."""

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


_PARTS = ("frames", "corner", "reading", "links", "results", "start")
SCRIPT = (
    f'(() => {{"use strict";\nconst FRAME = "//{HOST}{FRAME_PATH}";\n'
    + source(*(f"script/{part}.js" for part in _PARTS))
    + "\n})()"
).encode("ascii")
