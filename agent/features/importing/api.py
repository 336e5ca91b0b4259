"""What other features may use of importing: reading a browser's files, and judging bookmarks."""

from agent.features.importing.entries import Bookmark
from agent.features.importing.formats.safari_history import SECONDS_FROM_1970_TO_2001
from agent.features.importing.judging import newest_first
from agent.features.importing.registry import opened
from agent.features.importing.times import from_chromium, from_unix
