"""Asking the engines, and ranking their results."""
