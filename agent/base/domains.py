"""The registered domain of an address, by which sites are rate-limited."""

from publicsuffix2 import get_sld

from agent.base.addresses import host_of


def domain_of(url: str) -> str:
    """The name that was registered, since its owner can make up any number of hosts under it.

    >>> domain_of("https://a.b.shop.co.uk/"), domain_of("https://a.b.shop.example/")
    ('shop.co.uk', 'shop.example')
    """
    host = host_of(url)
    return get_sld(host, strict=True) or ".".join(host.split(".")[-2:])
