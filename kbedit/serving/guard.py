"""Who may ask: the Host header or the token, and nothing that another site's page has sent."""

import ipaddress
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import HTTPException, Request


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


def guard(token: str | None) -> Callable[[Request], object]:
    """Return the check for every request. Without a token, only this computer is served."""

    async def check(request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "")
        if token:
            bearer = headers.get("authorization", "").removeprefix("Bearer ")
            given = request.query_params.get("token", bearer)
            if not secrets.compare_digest(given.encode(), token.encode()):
                cause = "This adviser needs the whole of its link, with the token at the end."
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
        elif not is_loopback(_name_in(host)):  # another site's name may have been pointed here
            raise HTTPException(400, "The Host header must be localhost or 127.0.0.1.")
        # A browser says where a request is from, in one of two ways. Other programs say nothing.
        origin = headers.get("origin", host).rpartition("://")[2]
        site = headers.get("sec-fetch-site", "same-origin" if origin == host else "cross-site")
        if request.method == "POST" and site not in ("same-origin", "none"):
            raise HTTPException(403, "Answers that another site's page has sent are refused.")

    return check


def _name_in(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""
