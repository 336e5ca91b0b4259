"""Which hosts are on this machine or its network, by name or by resolved address."""

import asyncio
import socket
from contextlib import suppress

from agent.base.addresses import is_private_host, is_private_peer
from agent.base.lru import LRUDict


class LocalHosts:
    def __init__(self) -> None:
        self._resolved_local: LRUDict[str, None] = LRUDict()
        self._resolved_public: LRUDict[str, None] = LRUDict()

    def may_be_local(self, host: str) -> bool:
        return is_private_host(host) or host in self._resolved_local

    def is_surely_local(self, host: str) -> bool:
        """Local, and never seen at a public address, which would suggest DNS rebinding."""
        return bool(host) and self.may_be_local(host) and host not in self._resolved_public

    def note(self, host: str, address: str) -> bool:
        """Record a host's address, and return whether it is local."""
        is_local = is_private_peer(address)
        # A VPN or a captive portal makes a name local only for a while, so the latest answer wins.
        self._resolved_local.pop(host, None)
        (self._resolved_local if is_local else self._resolved_public)[host] = None
        return is_local

    async def look_up(self, host: str) -> None:
        if not self.may_be_local(host) and host not in self._resolved_public:
            with suppress(OSError, UnicodeError):  # Connecting will fail too, and report it.
                loop = asyncio.get_running_loop()
                for *_, address in await loop.getaddrinfo(host, None, type=socket.SOCK_STREAM):
                    self.note(host, str(address[0]))
