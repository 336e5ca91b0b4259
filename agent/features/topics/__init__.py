"""ShownPage, correcting and sharing the profile."""
