"""The socket, and the process while it serves."""

import gc
import logging
import signal
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from fastapi import FastAPI

from voteens import Console, VoteensError


@contextmanager
def bound_socket(host: str, port: int) -> Iterator[socket.socket]:
    """It does not listen yet. A port that is taken is so found before a slow model is loaded."""
    with ExitStack() as stack:
        with _blaming(host, port):
            # A name such as localhost may have both kinds of address, and more clients reach IPv4.
            family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            bound = stack.enter_context(socket.socket(family, kind, protocol))
            # On Windows, SO_REUSEADDR would let another program take the port.
            bound.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
            bound.bind(address)
        yield bound


def serve_until_stopped(app: FastAPI, bound: socket.socket, console: Console) -> None:
    """SIGTERM and Ctrl-C close the port, and it returns once the requests in hand are answered."""
    config = uvicorn.Config(
        app, http="h11", ws="none", lifespan="off", log_config=None, access_log=False, proxy_headers=False
    )
    config.load()
    server, (host, port) = uvicorn.Server(config), bound.getsockname()[:2]
    with ExitStack() as stack:
        # uvicorn raises the signal again after it has finished, which would make an orderly stop look like a failure.
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, server.handle_exit))
        stack.enter_context(_libraries_silenced())
        # The model lives as long as the process, so the collector need not go through it again and again.
        gc.freeze()
        with _blaming(host, port):
            bound.listen()
        console.tell(f"Ready at http://{f'[{host}]' if ':' in host else host}:{port}/. Ctrl-C stops it.")
        server.run([bound])


@contextmanager
def _libraries_silenced() -> Iterator[None]:
    """A library's warning or log may quote the text that it was given."""
    with warnings.catch_warnings(action="ignore"):
        logging.disable()
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)


@contextmanager
def _blaming(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "it is no address")
        raise VoteensError(f"cannot listen on '{host}', port {port}: {reason}. Change --host or --port.") from None
