"""What other features may use of the user's own data."""

from agent.features.data.forget import allow_again, forget, purge_excluded
from agent.features.data.restore import restore
