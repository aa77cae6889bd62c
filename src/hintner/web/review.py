"""The review page's server. It listens on loopback, and answers no other site's pages."""

import json
import re
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from hintner.errors import HintnerError

if TYPE_CHECKING:
    from hintner.review.session import Session

_LARGEST_BODY = 100_000
# Any port will do, so that the page also works through a tunnel.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_FILES = {
    "/": ("index.html", "text/html"),
    "/script.js": ("script.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class ReviewServer(ThreadingHTTPServer):
    """Takes its port at once, so that a busy one is found before any training."""

    session: "Session"

    def __init__(self, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise HintnerError(
                f"--port {port} cannot be used ({error}). Choose another, or leave it out."
            ) from None
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def serve(self, session: "Session") -> None:
        """Serve the page until the user finishes."""
        self.session = session
        self.serve_forever(poll_interval=0.1)


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        if not self._is_own_page():
            return
        path = self.path.partition("?")[0]
        if path in _FILES:
            name, kind = _FILES[path]
            self._send(
                HTTPStatus.OK, kind, (files(__package__) / "review_page" / name).read_bytes()
            )
        elif path == "/state":
            self._send_state(HTTPStatus.OK)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if not self._is_own_page() or (body := self._body()) is None:
            return
        session = self.server.session
        actions = {
            "/answer": lambda: session.answer(body.get("id"), body.get("answer")),
            "/undo": lambda: session.undo(body.get("id")),
            "/retrain": session.retrain,
            "/finish": session.catch_up,
        }
        if self.path not in actions:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
            return
        try:
            actions[self.path]()
        except HintnerError as error:
            self._send_state(HTTPStatus.CONFLICT, error=str(error))
            return
        self._send_state(HTTPStatus.OK)
        if self.path == "/finish":
            threading.Thread(target=self.server.shutdown).start()

    def log_message(self, *_: Any) -> None:
        """The page asks for its state every second, which is no news."""

    def _is_own_page(self) -> bool:
        host = self.headers.get("Host", "")
        own = f"http://{host}"
        if _LOOPBACK.fullmatch(host) and self.headers.get("Origin", own) == own:
            return True
        self._refuse(HTTPStatus.FORBIDDEN, f"Only the page at {self.server.url} may ask.")
        return False

    def _body(self) -> dict[str, Any] | None:
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != "application/json":
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        elif not re.fullmatch("[0-9]{1,9}", length) or int(length) > _LARGEST_BODY:
            self._refuse(HTTPStatus.BAD_REQUEST, f"Send a length of up to {_LARGEST_BODY:,} bytes.")
        else:
            try:
                body = json.loads(self.rfile.read(int(length)))
            except (ValueError, RecursionError):
                body = None
            if isinstance(body, dict):
                return body
            self._refuse(HTTPStatus.BAD_REQUEST, "Send a JSON object.")
        return None

    def _refuse(self, status: HTTPStatus, error: str) -> None:
        self._send(status, "application/json", json.dumps({"error": error}).encode())

    def _send_state(self, status: HTTPStatus, **more: str) -> None:
        reply = {"state": self.server.session.state(), **more}
        self._send(status, "application/json", json.dumps(reply).encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        self.send_response(status)
        for name, value in (_HEADERS | headers).items():
            self.send_header(name, value)
        # A tab that was closed while it waited is no fault.
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)
