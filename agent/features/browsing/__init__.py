"""Learning from page views, marking links, and ranking the results on engines' own pages."""
