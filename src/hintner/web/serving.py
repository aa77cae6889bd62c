"""Running the tagging server: its socket, its start and its end."""

import ipaddress
import os
import signal
import socket

from hintner.errors import HintnerError
from hintner.extras import import_extra
from hintner.loading import load
from hintner.progress import log

HOST = "127.0.0.1"
PORT = 8000


def serve(
    model: str | os.PathLike[str], host: str = HOST, port: int = PORT, device: str = "auto"
) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then finish those already accepted."""
    import_extra("fastapi", "serve", "hintner serve")
    uvicorn = import_extra("uvicorn", "serve", "hintner serve")
    from hintner.web.serving_app import make_app

    with _listen(host, port) as listener:
        app = make_app(load(model, device=device))
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
        # uvicorn raises the signal again once it is done, which would turn a clean end into a kill.
        signal.signal(signal.SIGTERM, server.handle_exit)
        _announce(*listener.getsockname()[:2])
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise HintnerError(f"--port is {port}. Give a number from 0 to 65535.")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        raise HintnerError(
            f"Cannot listen on {host!r}, port {port}: {error}. Choose another --host or --port."
        ) from error
    # asyncio does this only for sockets of its own. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(address: str, port: int) -> None:
    if not ipaddress.ip_address(address).is_loopback:
        log.warning("Anyone who can reach this port can use the model: there is no password.")
    log.info("Listening on http://%s:%s", f"[{address}]" if ":" in address else address, port)
