"""Pausing, exporting, restoring and forgetting."""
