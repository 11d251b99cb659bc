"""The host names and addresses of this server. They are read from the network adapters, without any traffic."""

__lazy_modules__ = ["ifaddr"]

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

import ifaddr

from webapp.errors import InputError, quote_text
from webapp.translations import N_, _

WILDCARD_HOSTS = ("0.0.0.0", "::")
# Adapter names on Windows, macOS and Linux. On a Mac laptop, en0 is Wi-Fi.
WIFI_ADAPTER_PATTERN = re.compile(r"wi-?fi|wlan|wireless|802\.11|^wl|^en0$|^ap\d", re.IGNORECASE)
VIRTUAL_ADAPTER_PATTERN = re.compile(
    r"virtual|vmware|hyper-v|vpn|tunnel|wintun|wireguard|tailscale|zerotier|anyconnect|fortinet|juniper|loopback"
    r"|^(vbox|vmnet|vnic|virbr|docker|podman|lx[cd]|br-|bridge|veth|u?tun|tap|ppp|ipsec|wg|zt|nordlynx|cscotun|gpd)",
    re.IGNORECASE,
)
# The addresses that Windows and macOS assign to a computer that is itself the hotspot.
HOTSPOT_ADDRESSES = ("192.168.137.1", "192.168.2.1")


class Address(NamedTuple):
    origin: str
    about: str


class Addresses:
    def __init__(self, host: str, public_url: str | None, allows_guests: bool) -> None:
        self.host = host
        self.public_origin = _parse_public_origin(public_url) if public_url else None
        self._allows_guests = allows_guests
        self._allowed_hosts = {
            "localhost",
            "127.0.0.1",
            "::1",
            host.lower(),
            urlsplit(self.public_origin or "").hostname,
        }
        self._allowed_hosts -= {None, *WILDCARD_HOSTS}

    def is_allowed_host(self, host_header: str) -> bool:
        """Return whether `host_header` names this server. Any other name could be a DNS rebinding attack."""
        try:
            name = urlsplit(f"//{host_header}").hostname
        except ValueError:
            return False
        if name not in self._allowed_hosts and self._allows_guests:
            # The computer may have joined another network since the last lookup.
            self._allowed_hosts |= set(_find_network_addresses())
        return name in self._allowed_hosts

    def list_guest_addresses(self, port: int) -> list[Address]:
        """Return the addresses for guests, the most likely to be reachable first."""
        public = [Address(self.public_origin, _("public address"))] if self.public_origin else []
        hosts = _find_network_addresses() if self.host in WILDCARD_HOSTS else {}
        local = get_local_host(self.host)
        hosts = hosts or {local: _("this laptop only") if is_loopback(local) else _("this laptop")}
        return public + [Address(format_http_origin(host, port), description) for host, description in hosts.items()]

    def get_local_origin(self, port: int) -> str:
        return format_http_origin(get_local_host(self.host), port)


def get_local_host(host: str) -> str:
    """Return the host at which a local browser reaches a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def format_http_origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _find_network_addresses() -> dict[str, str]:
    """Map each usable IPv4 address to its adapter's name, in the order of `_rank_address`."""
    adapter_names = {
        ip.ip: adapter.nice_name for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    }
    usable = [address for address in adapter_names if not address.startswith(("127.", "169.254."))]
    return {
        address: adapter_names[address]
        for address in sorted(usable, key=lambda address: _rank_address(address, adapter_names[address]))
    }


def _rank_address(address: str, adapter: str) -> tuple[bool, ...]:
    """Return a sort key: hotspot, Wi-Fi, wired, then virtual adapters and VPNs. Common private ranges break ties."""
    is_wifi = bool(WIFI_ADAPTER_PATTERN.search(adapter))
    is_virtual = bool(VIRTUAL_ADAPTER_PATTERN.search(adapter)) and not is_wifi
    return (
        address not in HOTSPOT_ADDRESSES,
        not is_wifi,
        is_virtual,
        not address.startswith(("192.168.", "172.20.10.", "10.")),
    )


def _parse_public_origin(url: str) -> str:
    try:
        parts = urlsplit(url.lower())
        if parts.scheme in ("http", "https") and parts.hostname and not parts.path.strip("/") and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")
    except ValueError:
        pass
    raise InputError(
        N_("--public-url must look like https://example.org, without a path, not %(url)s."), url=quote_text(url)
    )
