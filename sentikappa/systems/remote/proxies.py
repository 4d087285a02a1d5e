"""Which addresses must not go through the proxy that the environment names."""

import socket
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

_LOCAL_NAMES = ("localhost", "localhost.localdomain", "ip6-localhost", "ip6-loopback")


def is_loopback(url: str) -> bool:
    """Whether the URL points at this machine, however that is spelt. It asks no name server.

    A proxy would see the texts and the key in clear, and would look for the server on its own
    machine.
    """
    host = (urlsplit(url).hostname or "").removesuffix(".")
    if host in _LOCAL_NAMES or host.endswith(".localhost"):
        return True
    try:
        # The system's parser also reads short forms, such as 127.1.
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
    except (socket.gaierror, UnicodeError):
        return False
    address = ip_address(found[0][4][0])
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    # Local servers print 0.0.0.0 as their address, and a connection to it stays on the machine.
    return address.is_loopback or address.is_unspecified


def proxy_exemption(url: str) -> dict[str, str] | None:
    """The `proxies` argument of `requests` for this URL. None leaves it to the environment."""
    return {"no_proxy": urlsplit(url).hostname or ""} if is_loopback(url) else None
