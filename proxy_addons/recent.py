"""A bounded memory of hosts, since a page can make up any number of them."""

from collections import OrderedDict

MOST_HOSTS = 5000


class Recent[T](OrderedDict[str, T]):
    """Forgets the entry that was set longest ago."""

    def __setitem__(self, host: str, value: T) -> None:
        super().__setitem__(host, value)
        self.move_to_end(host)
        if len(self) > MOST_HOSTS:
            self.popitem(last=False)
