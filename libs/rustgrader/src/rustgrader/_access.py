"""Who may talk to a server that gives out shells."""

import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field

from rustgrader._task import SetupError

MAX_REQUEST_BYTES = 32 << 20


@dataclass(frozen=True)
class Access:
    """Where to listen. Raises `SetupError` for a choice that would let strangers in."""

    host: str = "127.0.0.1"
    port: int = 8080
    api_key: str | None = field(default=None, repr=False)
    behind_proxy: bool = False
    """A proxy that checks keys, such as OpenReward's, is the only way to reach the server."""

    def __post_init__(self) -> None:
        if not (self.api_key or self.behind_proxy or _is_loopback(self.host)):
            raise SetupError(
                f"this server gives out shells, so listening on {self.host!r} needs a key: "
                "set ENVSERVER_API_KEY, and give clients the same value as their API key"
            )

    def refusal(self, path: str, headers: Mapping[str, str]) -> tuple[int, str] | None:
        """The status and reason with which to refuse a request, if it must be."""
        if path == "/health":
            return None
        if self.api_key:
            sent = headers.get("x-api-key", "").encode("latin-1")
            if not hmac.compare_digest(sent, self.api_key.encode()):
                return 401, "the API key is missing or wrong"
        elif not self.behind_proxy:
            if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
                return 403, "requests from web pages are refused"
            # A page can point its own name at 127.0.0.1, but its requests still bear that name.
            host = headers.get("host", "")
            if not _is_loopback(
                host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0]
            ):
                return 403, "use a loopback address, or start the server with a key"
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return 413, f"a request may be at most {MAX_REQUEST_BYTES >> 20} MB"
        return None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
