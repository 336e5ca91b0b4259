"""A bounded memory, for what pages can make up any number of."""

import threading


class Recent[K, V](dict[K, V]):
    """A dictionary that keeps only the entries that were set last, oldest first."""

    def __init__(self, most: int = 5000) -> None:
        self._most = most
        self._lock = threading.Lock()

    def copy(self) -> "Recent[K, V]":
        twin = Recent[K, V](self._most)
        with self._lock:
            twin.update(self)
        return twin

    def __setitem__(self, key: K, value: V) -> None:
        with self._lock:
            self.pop(key, None)
            super().__setitem__(key, value)
            if len(self) > self._most:
                del self[next(iter(self))]
