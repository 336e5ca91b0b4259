"""The browser extension: its files, and the calls that only it makes."""
