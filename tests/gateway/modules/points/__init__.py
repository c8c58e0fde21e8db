"""A tiny module: a point for each completed order."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel

from brain.types import LookupResult
from config.texts import translate
from gateway.console.routing import Pages, View
from gateway.jobs.registry import Jobs
from gateway.modules.contract import Module
from gateway.services.access import requires
from gateway.services.module_hooks import ModuleLookup
from gateway.web.routing import Call, Routes
from storage.accounts.ownership import ShopTable
from storage.jobs import enqueue

# No foreign keys, so that only the contract can be what removes its rows.
SCHEMA = """
CREATE TABLE points (id uuid PRIMARY KEY, tenant_id uuid NOT NULL, customer uuid NOT NULL, code text NOT NULL,
                     is_thanked boolean NOT NULL DEFAULT false, earned_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE point_seeds (tenant_id uuid NOT NULL)"""
POINTS = ShopTable("points", contact_column="customer", age_column="earned_at")
PointId = Annotated[UUID, POINTS]
routes, pages, jobs = Routes("points"), Pages(__package__), Jobs()


class Point(BaseModel):
    code: str
    is_thanked: bool


@requires("stats")
async def get(db, user, point_id: PointId):
    return Point(**await db.fetchrow("SELECT * FROM points WHERE id = $1", point_id))


async def count(db, contact_id):
    return await db.fetchval("SELECT count(*) FROM points WHERE customer = $1", contact_id)


async def earn(connection, event):
    values = (event.order_id, event.tenant_id, event.contact_id, event.order["code"])
    await connection.execute("INSERT INTO points VALUES ($1, $2, $3, $4)", *values)
    await connection.execute("INSERT INTO point_seeds VALUES ($1)", event.tenant_id)
    await enqueue(connection, "thank", event.tenant_id, {"point_id": event.order_id})


async def balance(db, assistant_id, contact_id, language, text):
    return LookupResult(translate(f"{__package__}.balance", language, amount=await count(db, contact_id) * 25))


@routes.get("/points/{point_id}")
async def one(call: Call, point_id: PointId) -> Point:
    return await get(call.app.db, call.user, point_id)


@pages.get("/points", needs="stats")
async def listed(view: View):
    rows = await view.app.db.fetch("SELECT code FROM points WHERE tenant_id = $1", view.user.tenant_id)
    return view.render(f"{__package__}:list.html", rows=rows)


@pages.inbox_panel(f"{__package__}:panel.html")
async def panel(view, chat):
    return {"count": await count(view.app.db, chat.contact.id)}


@jobs.job("thank")
async def thank(app, job):
    await app.db.execute("UPDATE points SET is_thanked = true WHERE id = $1", job.id("point_id"))


pages.menu.append(pages.link("/points", "title", icon="points.svg#star"))
MODULE = Module(
    id="points",
    name="AI-POINTS",
    description="Tích điểm",
    package=__package__,
    dependencies=["sale"],
    tables=[POINTS, ShopTable("point_seeds", is_exported=False)],
    order_listeners={"completed": earn},
    lookups=[ModuleLookup(frozenset({"promotion"}), balance)],
    routes=routes,
    pages=pages,
    jobs=jobs,
)
