"""What other features may use of the rules for sites."""

from agent.features.sites.lists import restore as restore_list
