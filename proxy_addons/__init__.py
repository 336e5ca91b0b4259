"""The mitmproxy addons: they decide, copy and enqueue, and leave the rest to the service."""
