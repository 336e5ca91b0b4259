"""Which hosts are on this machine or its network, by their names and by where they have led."""

import asyncio
import socket
from contextlib import suppress

from agent.addresses import is_private_host, is_private_peer
from agent.recent import Recent


class LocalHosts:
    def __init__(self) -> None:
        self._led_inside: Recent[str, None] = Recent()
        self._led_outside: Recent[str, None] = Recent()

    def may_be_local(self, host: str) -> bool:
        return is_private_host(host) or host in self._led_inside

    def is_surely_local(self, host: str) -> bool:
        """A public site can later point its name at a local address, and must gain nothing."""
        return bool(host) and self.may_be_local(host) and host not in self._led_outside

    def note(self, host: str, address: str) -> bool:
        """Record where a host has led, and say whether that is local."""
        is_local = is_private_peer(address)
        # A name stays local no longer than the VPN, or the hotel's sign-in page, that made it so.
        self._led_inside.pop(host, None)
        (self._led_inside if is_local else self._led_outside)[host] = None
        return is_local

    async def look_up(self, host: str) -> None:
        if not self.may_be_local(host) and host not in self._led_outside:
            with suppress(OSError, UnicodeError):  # Connecting will fail too, and report it.
                loop = asyncio.get_running_loop()
                for *_, address in await loop.getaddrinfo(host, None, type=socket.SOCK_STREAM):
                    self.note(host, str(address[0]))
