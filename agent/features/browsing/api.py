"""What other features may use of browsing: the check that keeps private windows out."""

from agent.features.browsing import histories
from agent.features.browsing.private_windows import Unconfirmed
