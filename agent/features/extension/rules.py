"""The privacy rules as data, so that the extension applies them before anything leaves a tab."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from agent.base import privacy
from agent.base.config import Privacy
from agent.page_scripts import POSTING_ENGINES
from agent.text import signs
from agent.text.publication import PERSONAL_PATTERNS


@lru_cache(maxsize=1)
def for_extension(settings: Privacy) -> dict[str, Any]:
    rules = {
        "exclusions": privacy.exclusion_patterns(settings),
        "posting_engines": POSTING_ENGINES,
        "signs": {"whole": signs.TELLING_TEXT, "part": signs.TELLING_PART} | PERSONAL_PATTERNS,
    }
    return rules | {"version": hashlib.sha256(json.dumps(rules).encode()).hexdigest()[:16]}
