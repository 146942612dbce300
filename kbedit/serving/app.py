"""The three things that are served: the page, `/consult` and its description."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from kbedit import limits
from kbedit.consulting.adviser import BadAnswer
from kbedit.serving.base import Busy, ServedBase, TooMuchWork
from kbedit.serving.guard import guard
from kbedit.serving.log import CaseLog, new_case_id
from kbedit.serving.openapi import Asked, description
from kbedit.serving.page import CONTENT_POLICY, Step, page
from kbedit.serving.recording import record

_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "Cache-Control": "private, no-cache",  # with no-store, the browser's Back would show no page
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_logger = logging.getLogger("kbedit.serving")


def web_app(base: ServedBase, log: CaseLog | None, token: str | None) -> FastAPI:
    app = FastAPI(
        openapi_url=None,  # and so no pages of documentation, which load from other sites
        dependencies=[Depends(guard(token))],
        max_body_size=limits.MAX_REQUEST_BYTES,
    )

    def show(step: Step, request: Request) -> Response:
        home = f"./?{request.url.query}".removesuffix("?")
        return HTMLResponse(page(base.version, step, log, home), headers=_HEADERS)

    def advise(asked: Asked) -> Response:
        version = base.version
        view, case_id = version.view(asked.answers, asked.go_on), None
        if log and view.consultation.findings and not view.questions:
            case_id = asked.case_id or new_case_id()
            if not record(log, case_id, version, view):
                raise HTTPException(409, f"Case {case_id} has an outcome, so it cannot be changed.")
        more = {"base_version": version.source.fingerprint, "case_id": case_id}
        return _json(view.as_data() | more)

    @app.get("/")
    def start(request: Request) -> Response:
        return show(Step(), request)

    @app.post("/")
    async def go_on(request: Request) -> Response:
        try:
            step = Step.of(await request.body())
        except ValueError:
            raise HTTPException(
                400, "That is not the page's form. JSON goes to /consult."
            ) from None
        return await run_in_threadpool(show, step, request)

    @app.post("/consult")
    async def consult(request: Request) -> Response:
        try:
            asked = Asked.model_validate_json(await request.body())
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "The body"
            raise HTTPException(400, f"{place}: {first['msg']}.") from None
        return await run_in_threadpool(advise, asked)

    @app.get("/openapi.json")
    def openapi() -> Response:
        return _json(description(base.version, has_token=bool(token)))

    for kind in (HTTPException, BadAnswer, TooMuchWork, Busy, OSError):
        app.add_exception_handler(kind, _refusal)
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    """Give the cause as JSON to a program, and as text to a person."""
    status, body, headers = 422, {"detail": str(error)}, _HEADERS
    match error:
        case HTTPException():
            status, body["detail"] = error.status_code, error.detail
            headers = {**_HEADERS, **(error.headers or {})}
        case BadAnswer():
            body["input"] = error.name
        case Busy():
            status = 503
        case OSError():  # its own words name a file
            _logger.error("A case could not be recorded.\n%s", error)
            status, body["detail"] = 503, "The case could not be recorded. Try again in a moment."
    if request.url.path == "/":
        return PlainTextResponse(body["detail"], status, headers)
    return _json(body, status, headers)


def _json(data: Any, status: int = 200, headers: Mapping[str, str] = _HEADERS) -> Response:
    return Response(json.dumps(data, allow_nan=False), status, headers, "application/json")
