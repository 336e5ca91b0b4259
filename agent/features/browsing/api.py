"""What other features may use of browsing: the open views, and the check of private windows."""

from agent.features.browsing import histories
from agent.features.browsing.page_status import text_of
from agent.features.browsing.private_windows import Unconfirmed
from agent.features.browsing.routes import message_of
from agent.features.browsing.views import Views, why_ignored
