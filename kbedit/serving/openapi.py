"""What `/consult` takes and gives, as an OpenAPI description made from a base's declarations."""

from typing import Any

from pydantic import BaseModel, Field

from kbedit import limits
from kbedit.language.syntax.declarations import Declaration, Numbers
from kbedit.language.vocabulary.predicates import Predicate
from kbedit.serving.base import Version
from kbedit.serving.log import CASE_ID

_Schema = dict[str, Any]


class Asked(BaseModel, extra="forbid", strict=True):
    answers: dict[str, Any] = Field(description="Null says that nobody knows, so it is not asked.")
    go_on: bool = Field(False, description="Ask on, past the cutoff named in `stopped_by`.")
    case_id: str | None = Field(
        None,
        pattern=CASE_ID,
        description="Its id in the log. Send it again with a correction, to keep one row.",
    )


def description(version: Version, has_token: bool) -> _Schema:
    source, questionnaire = version.source, version.questionnaire
    helps = {s.predicate: note for s, note in source.notes.items() if isinstance(s, Declaration)}
    asked = Asked.model_json_schema()
    asked["properties"]["answers"]["properties"] = {
        each.name: _answer(each) | {"title": each.label, "description": helps.get(each.name, "")}
        for each in version.inputs
    }
    refusal = {"type": "object", "properties": {"detail": _of("string"), "input": _of("string")}}
    responses = {
        "200": _json(
            _advice([each.name for each in questionnaire.goals]), "The case as it stands."
        ),
        "400": _json(refusal, "The body is malformed, or the Host is not this server."),
        "409": _json(refusal, "The logged case has an outcome, and cannot be changed."),
        "413": {"description": f"The body has over {limits.MAX_REQUEST_BYTES:,} bytes."},
        "422": _json(
            refusal,
            "The answer to `input` is refused, or the case needs over "
            f"{limits.MAX_REQUEST_SECONDS} seconds of work.",
        ),
        "503": _json(refusal, "Try again in a moment."),
    }
    operation = {
        "operationId": "consult",
        "summary": "Give the advice and the next questions for some answers",
        "requestBody": _json(asked, "The answers so far.") | {"required": True},
        "responses": responses,
    }
    preface = "\n\n".join(map(" ".join, source.preface))
    return {
        "openapi": "3.1.0",
        "info": {"title": source.title, "description": preface, "version": source.fingerprint},
        "paths": {"/consult": {"post": operation}},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] * has_token,
    }


def _answer(predicate: Predicate) -> _Schema:
    if predicate.kind == "number":
        numbers = predicate.domain if isinstance(predicate.domain, Numbers) else Numbers()
        ends = zip(("minimum", "maximum"), numbers.limits or (), strict=False)
        return _of("integer" if numbers.is_whole else "number", "null") | dict(ends)
    if predicate.kind == "date":
        return _of("string", "null") | {"format": "date"}
    if predicate.kind != "choice":
        return _of("boolean", "null")
    if predicate.is_closed:
        return {"enum": [*predicate.values, None]}
    return _of("string", "number", "null") | {"examples": list(predicate.values)}


def _advice(goals: list[str]) -> _Schema:
    text, number, truth = _of("string"), _of("number"), _of("boolean")
    text_or_null, value = _of("string", "null"), _of("string", "number", "boolean", "null")
    belief = {"low": number, "high": number, "status": text}
    goal = _record(
        name=text | {"examples": goals},
        text=text,
        advice=text | {"description": "yes, no or an attribute's best value, or else undecided"},
        **belief,
        why=text,
        provisional=truth | {"description": "Whether an open question could change the advice."},
        verdict=text | {"description": "The advice in words."},
        depends_on=_list(text),
        results=_list(_record(value=value, **belief, rank=_of("integer"), is_tied=truth)),
    )
    question = _record(name=text, text=text, kind=text, values=_list(value), help=text, cost=number)
    return _record(
        name=text,
        answers=_list(_record(name=text, text=text, answer=text)),
        goals=_list(goal),
        scores=_list(_record(name=text, text=text, why=text, least=number, greatest=number)),
        questions=_list(question) | {"description": "Best first. With none, the case is finished."},
        warnings=_list(text),
        is_complete=truth,
        stopped_by=text_or_null,
        base_version=text,
        case_id=text_or_null | {"description": "Its id in the log, if it has been logged."},
    )


def _of(*types: str) -> _Schema:
    return {"type": list(types) if types[1:] else types[0]}


def _list(item: _Schema) -> _Schema:
    return {"type": "array", "items": item}


def _record(**fields: _Schema) -> _Schema:
    return {"type": "object", "properties": fields, "required": list(fields)}


def _json(schema: _Schema, words: str) -> _Schema:
    return {"description": words, "content": {"application/json": {"schema": schema}}}
