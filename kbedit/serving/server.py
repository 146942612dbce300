"""Starting and stopping the web server."""

import logging
import os
import secrets
import socket
import threading
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

import uvicorn

from kbedit.files.disk import FilePath
from kbedit.language.syntax.diagnostics import KBError
from kbedit.serving.app import web_app
from kbedit.serving.base import ServedBase
from kbedit.serving.guard import is_loopback
from kbedit.serving.log import CaseLog

LOOPBACK = "127.0.0.1"
_SECONDS_BETWEEN_LOOKS = 0.5

_logger = logging.getLogger("kbedit.serving")


class Server:
    """It serves a base from threads of its own, until `stop` or the end of a `with` block.

    Raises KBError if the base has errors, or OSError. Later troubles go to the logger
    `kbedit.serving`, and never hold an answer.
    """

    def __init__(
        self,
        path: FilePath,
        port: int = 0,
        host: str = LOOPBACK,
        log: FilePath | None = None,
        token: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self._base = ServedBase(Path(path).absolute(), encoding)
        self._log = None if log is None else CaseLog(Path(log).absolute())
        self._log_trouble = ""
        self.token = token or (None if is_loopback(host) else secrets.token_urlsafe(16))
        config = uvicorn.Config(
            web_app(self._base, self._log, self.token),
            log_config=None,
            access_log=False,  # a line of it would hold the token
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=2,
        )
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = (
                os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
            )
            raise OSError(error.errno, cause, f"{host}:{port}") from None
        # Otherwise the body of each reply waits 40 ms for its header to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = link(host, listener.getsockname()[1], self.token)
        self._uvicorn = uvicorn.Server(config)
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._uvicorn.run, args=([listener],), daemon=True),
            threading.Thread(target=self._watch, daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wait(self) -> None:
        """Return once it has been stopped."""
        while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):  # or Windows would ignore Ctrl+C
            pass

    def stop(self) -> None:
        self._uvicorn.should_exit = True
        self._stopping.set()
        self._base.close()
        for thread in self._threads:
            thread.join()
        self._write_log()

    def _watch(self) -> None:
        while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):
            self._base.follow()
            self._write_log()

    def _write_log(self) -> None:
        if self._log is None:
            return
        try:
            self._log.write()
        except (OSError, KBError) as error:
            if str(error) != self._log_trouble:
                waiting = "New cases are safe, and will go into %s when it can be written."
                _logger.warning(f"{waiting}\n%s", self._log.path.name, error)
            self._log_trouble = str(error)
        else:
            if self._log_trouble:
                _logger.info("%s can be written again.", self._log.path.name)
            self._log_trouble = ""


def link(host: str, port: int, token: str | None) -> str:
    """Return the address to hand out. A server on every interface goes by the computer's name."""
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    query = f"?{urlencode({'token': token})}" if token else ""
    return f"http://{f'[{name}]' if ':' in name else name}:{port}/{query}"
