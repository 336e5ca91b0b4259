"""Taking the profile away, bringing it back, and erasing it."""
