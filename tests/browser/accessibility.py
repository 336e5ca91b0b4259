"""axe-core's verdict on the page in a tab, in light and dark, on a phone and on a desktop."""

import subprocess
from functools import cache
from pathlib import Path

PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 800}
_FOLDER = Path(__file__).with_name("frameworks")

# The default rules are WCAG 2.1 AA and axe's best practices. `target-size` is from WCAG 2.2.
_EVERY_RULE = {"rules": {"target-size": {"enabled": True}}}
_COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}  # All that a scheme changes.
_VIEWS = (
    (DESKTOP, "light", _EVERY_RULE),
    (DESKTOP, "dark", _COLOUR_RULES),
    (PHONE, "dark", _EVERY_RULE),
    (PHONE, "light", _COLOUR_RULES),
)
_RUN = """async (options) => {
    const quick = { preload: false, resultTypes: ["violations"] };
    const { violations } = await axe.run({ ...options, ...quick });
    return violations.map(({ id, nodes: [it] }) => `${id}: ${it.html} ${it.failureSummary}`);
}"""


@cache
def _axe():
    subprocess.run([_FOLDER.parents[2] / "scripts" / "install-frameworks"], check=True)
    return (_FOLDER / "node_modules" / "axe-core" / "axe.min.js").read_text()


def violations(tab):
    """Leaves the tab as a phone, in light."""
    tab.evaluate(_axe())
    found = {}
    for size, scheme, options in _VIEWS:
        if tab.viewport_size != size:
            tab.set_viewport_size(size)
        tab.emulate_media(color_scheme=scheme)
        for text in tab.evaluate(_RUN, options):
            found.setdefault(text, f"at {size['width']} px in {scheme}, {text}")
    return list(found.values())
