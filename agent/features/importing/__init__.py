"""Learning from browsers, exported files and typed interests."""
