from agent.features.devices.keys import observing_key

__all__ = ["observing_key"]
