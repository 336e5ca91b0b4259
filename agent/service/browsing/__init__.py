"""What the service does for the pages in the browser: observing, marking and ranking."""
