"""Loading aiogram on first use, off the event loop, and without the validators that no call of ours needs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

if TYPE_CHECKING:
    from adapters.telegram.client import Client


async def load_client() -> type["Client"]:
    return await asyncio.get_running_loop().run_in_executor(_importer(), _import_client)


@cache
def _importer() -> ThreadPoolExecutor:
    # A thread of its own: many bots that start together must not fill the pool that resolves host names.
    return ThreadPoolExecutor(1, "aiogram")


@cache
def _import_client() -> type["Client"]:
    """On import aiogram builds every type of the Bot API: 100 MiB and two seconds.

    Given only the names that it may refer to, pydantic builds a type when it is first used.
    """
    from unittest.mock import patch

    rebuild = vars(BaseModel)["model_rebuild"].__func__
    names: dict[str, Any] = {}

    def put_off(model: type[BaseModel], /, **options: Any) -> Any:
        if model.__module__.startswith("aiogram.") and "_types_namespace" in options:
            names.update(options["_types_namespace"])
            return None
        return rebuild(model, **options)

    with patch.object(BaseModel, "model_rebuild", classmethod(put_off)):
        from aiogram import methods

        from adapters.telegram.client import Client
    for model in (*names.values(), *vars(methods).values()):
        if isinstance(model, type(BaseModel)):
            model.__pydantic_parent_namespace__ = names
    return Client
