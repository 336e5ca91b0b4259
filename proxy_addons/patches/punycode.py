"""Leaves host names in ASCII. mitmproxy decodes them by IDNA 2003, which refuses a name with ß."""

from encodings import idna

from proxy_addons.patches.targets import replace


def apply() -> None:
    replace(idna, "ToUnicode", lambda label: label.decode("ascii"), idna.Codec.decode)
