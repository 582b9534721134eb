"""Runs the application under waitress."""

import json
import socket

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

from zhrel.errors import InputError

from . import limits

# More threads than both lanes can hold, so that one is always free to answer the health route or say 503.
_THREADS = limits.SHORT_REQUESTS + limits.LONG_REQUESTS + 8


class _JsonErrorTask(ErrorTask):
    """What waitress refuses by itself is JSON too, like every error of the API."""

    def execute(self) -> None:
        error = self.request.error
        message = limits.body_too_large().description if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": message}).encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", "application/json"))
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonErrorTask


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from None


def make_server(app: Flask, listener: socket.socket) -> BaseWSGIServer:
    server = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=200,
        max_request_body_size=limits.MAX_RECEIVED,
        channel_request_lookahead=1,  # lets a request learn that its client has left
        ident="zhrel",
    )
    server.channel_class = _Channel
    return server
