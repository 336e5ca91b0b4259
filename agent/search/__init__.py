"""Asking several engines at once, and making one list of their answers."""
