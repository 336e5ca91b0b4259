"""The pages and the API that the service answers on loopback."""
