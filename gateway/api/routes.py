"""Every route of the API, and its description as OpenAPI."""

import inspect
import re
from collections.abc import Iterable
from functools import cache, partial
from importlib.metadata import version
from itertools import chain
from typing import Any, get_args

from aiohttp import web
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from gateway.api import (
    accounts,
    analytics,
    assistants,
    chat,
    chunks,
    conversations,
    evaluations,
    failures,
    gaps,
    imports,
    inbox,
    keys,
    knowledge,
    learning,
    modules,
    operator,
    platforms,
    price_conflicts,
    privacy,
    products,
    sessions,
    setup,
    studio,
    templates,
    webhooks,
)
from gateway.app import App
from gateway.infra.addresses import API_PREFIX
from gateway.services.accounts.sessions import Session
from gateway.web.routing import CSRF_HEADER, Call, PublicCall, Route, Routes, signed_in
from storage.db.signals import inbox_topic

Json = dict[str, Any]
ROUTES: list[Route] = [
    route
    for module in (
        accounts,
        sessions,
        inbox,
        setup,
        assistants,
        chat,
        platforms,
        conversations,
        privacy,
        failures,
        knowledge,
        chunks,
        products,
        learning,
        keys,
        operator,
        studio,
        templates,
        analytics,
        modules,
        webhooks,
        gaps,
        price_conflicts,
        imports,
        evaluations,
    )
    for route in module.routes
]
_UPLOAD = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}


class ErrorDetail(BaseModel):
    code: str
    message: str


class Error(BaseModel):
    error: ErrorDetail


def api_routes(app: App, of_modules: Iterable[Routes]) -> list[web.RouteDef]:
    every = [*ROUTES, *chain(*of_modules)]
    description = cache(partial(openapi, every))

    async def describe(_: web.Request) -> web.Response:
        return web.json_response(description())

    routes = [web.route(route.method, API_PREFIX + route.path, partial(_answer, app, route)) for route in every]
    return [web.get(f"{API_PREFIX}/openapi.json", describe), *routes]


async def _answer(app: App, route: Route, request: web.Request) -> web.StreamResponse:
    call = PublicCall(app, request) if route.is_public else Call(app, request, await signed_in(app, request))
    result = await route.run(call)
    if isinstance(call, Call) and request.method not in ("GET", "HEAD"):
        # Open inboxes look again, and their streams check that each reader may still be there.
        app.signals.broadcast(inbox_topic(call.user.tenant_id))
    # No other site can send that header, so none can sign a browser in as someone else.
    if isinstance(result, Session) and CSRF_HEADER in request.headers:
        return await sessions.as_cookie(call, result)
    if isinstance(result, BaseModel):
        return web.Response(text=result.model_dump_json(), content_type="application/json", status=route.status)
    return web.Response(status=204) if result is None else result


def _model(hint: Any) -> type[BaseModel] | None:
    options = get_args(hint) or (hint,)
    return next((option for option in options if isinstance(option, type) and issubclass(option, BaseModel)), None)


def _body(route: Route) -> type[BaseModel] | None:
    return route.reads or _model(route.hints.get("body"))


def openapi(routes: list[Route]) -> Json:
    found = [model for route in routes for model in (_body(route), _model(route.hints["return"])) if model]
    found.append(Error)
    references, schemas = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(found)], ref_template="#/components/schemas/{model}"
    )
    content = {model: {"application/json": {"schema": schema}} for (model, _), schema in references.items()}
    paths: Json = {}
    for route in routes:
        paths.setdefault(API_PREFIX + route.path, {})[route.method.lower()] = _operation(route, content)
    return {
        "openapi": "3.1.0",
        "info": {"title": "ScapBot", "version": version("scapbot")},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, content: dict[Any, Json]) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    if query := route.hints.get("query"):
        fields = query.model_json_schema()["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
    answer = _model(route.hints["return"])
    success = {"description": "Done", **({"content": content[answer]} if answer else {})}
    operation = {
        "operationId": f"{route.subject}_{route.handler.__name__}",
        "tags": [route.subject],
        "description": inspect.getdoc(route.handler) or "",
        "parameters": parameters,
        "security": [] if route.is_public else [{"token": []}],
        "responses": {
            "204" if route.hints["return"] is type(None) else str(route.status): success,
            "default": {"description": "Refused", "content": content[Error]},
        },
    }
    accepted = {"multipart/form-data": {"schema": _UPLOAD}} if route.uploads else {}
    if body := _body(route):
        accepted |= content[body]
    return {**operation, "requestBody": {"required": True, "content": accepted}} if accepted else operation
