"""The tagging server's routes and limits. docs/deployment.md states each limit."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, Literal

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import BaseModel, Field, ValidationError
from starlette.requests import ClientDisconnect

from hintner.arrays import chunks
from hintner.formats.writers.jsonl import to_json, to_record
from hintner.tagger.tagger import Tagger
from hintner.text.words import encodable

BODY_BYTES = 2_000_000
BODY_SECONDS = 30
OPEN_REQUESTS = 100
# Requests take turns at the model with about this much text, so a short one overtakes a long one.
_TURN_CHARACTERS = 10_000
_FIX = 'Send {"texts": ["…", "…"]} in UTF-8.'


class Texts(BaseModel, extra="forbid"):
    """The texts to tag."""

    texts: list[str] = Field(fail_fast=True, examples=[["She took naproxen."]])


class Span(BaseModel):
    """A mention. Offsets count code points, `end` is exclusive, and `score` is its probability."""

    start: int
    end: int
    label: str
    text: str
    score: float


class Document(BaseModel):
    """A text and its spans, in order."""

    text: str
    spans: list[Span]


class Documents(BaseModel):
    """A document for each text, in order."""

    documents: list[Document]


class Health(BaseModel):
    """The server is up, with a model for these labels."""

    status: Literal["ok"]
    labels: list[str]


class Refusal(BaseModel):
    """What is wrong, and how to put it right."""

    detail: str


_REFUSALS = {
    408: f"The body took more than {BODY_SECONDS} seconds to arrive.",
    413: f"The body is larger than {BODY_BYTES:,} bytes. Send the texts in several requests.",
    422: f"The body is not the JSON that is asked for. {_FIX}",
    503: f"{OPEN_REQUESTS} requests are already waiting or being tagged. Try again shortly.",
}


def make_app(tagger: Tagger) -> FastAPI:
    """The ASGI application."""
    # FastAPI's own pages would load their scripts from other sites.
    app = FastAPI(title="hintner", version=version("hintner"), docs_url=None, redoc_url=None)
    queue = _Queue(tagger)
    # The route reads its own body, so that the limits apply before it is in memory.
    content = {"application/json": {"schema": Texts.model_json_schema()}}

    @app.post(
        "/tag",
        operation_id="tag",
        response_model=Documents,
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
        openapi_extra={"requestBody": {"required": True, "content": content}},
    )
    async def tag(request: Request) -> Response:
        """Find the entities in each text."""
        with queue.place():
            try:
                records = await queue.tag(_texts_in(await _body_of(request)), request)
            except ClientDisconnect:
                return Response(status_code=408)
        return Response(f'{{"documents": [{records}]}}', media_type="application/json")

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers at once, however much is being tagged."""
        return Health(status="ok", labels=list(tagger.labels))

    return app


class _Queue:
    """Lets a limited number of requests take turns at the model, off the event loop."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._turn = asyncio.Lock()
        self._open = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._open >= OPEN_REQUESTS:
            raise _refusal(503, {"Retry-After": "1"})
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1

    async def tag(self, texts: list[str], request: Request) -> str:
        """The records in JSON, with commas between. The work ends if the client leaves."""
        parts = []
        for group in chunks(texts, _TURN_CHARACTERS, lambda text: len(text) + 10):
            async with self._turn:
                if await request.is_disconnected():
                    raise ClientDisconnect
                parts.append(await asyncio.to_thread(self._records, group))
        return ", ".join(parts)

    def _records(self, texts: list[str]) -> str:
        documents = self._tagger.tag_many(map(encodable, texts))
        return ", ".join(to_json(to_record(document)) for document in documents)


async def _body_of(request: Request) -> bytearray:
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise _refusal(413)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > BODY_BYTES:
                    raise _refusal(413)
    except TimeoutError:
        raise _refusal(408, {"Connection": "close"}) from None
    return body


def _texts_in(body: bytearray) -> list[str]:
    try:
        value: Any = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(422, f"The body is not valid JSON ({error}). {_FIX}") from None
    if not isinstance(value, dict):
        raise _refusal(422)
    try:
        return Texts.model_validate(value).texts
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "The body"
        raise HTTPException(422, f"{place:.60}: {fault['msg']}. {_FIX}") from None


def _refusal(code: int, headers: dict[str, str] | None = None) -> HTTPException:
    return HTTPException(code, _REFUSALS[code], headers)
