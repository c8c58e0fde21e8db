"""How the assistant is doing."""

from aiohttp import web

from gateway.console.charts import stacked
from gateway.console.routing import Pages, View
from gateway.services.analytics import report
from gateway.services.analytics.figures import Period
from gateway.services.assistants import selling
from gateway.services.learning import patterns

pages = Pages("dashboard_page")


@pages.get("/dashboard", needs="stats")
async def figures(view: View, query: Period) -> web.Response:
    app, assistant_id = view.app, view.assistant.id
    metrics = await report.metrics(app.db, view.user, assistant_id, query)
    days = metrics.by_day
    charts = {
        "replies": stacked([(day.day, (day.by_assistant, day.by_staff)) for day in days]),
        "revenue": stacked([(day.day, (day.ai_revenue, day.revenue - day.ai_revenue)) for day in days]),
        "verdicts": stacked([(day.day, (day.accepted, day.edited, day.rejected, day.ignored)) for day in days]),
        "cost": stacked([(day.day, (day.cost,)) for day in days], smallest_step=0.01),
    }
    return view.render(
        "dashboard.html",
        metrics=metrics,
        days=len(days),
        charts=charts,
        strategies={pattern.pattern_key: pattern for pattern in await patterns.listed(app.db, view.user, assistant_id)},
        currency=(await selling.get(app.db, view.user, assistant_id)).currency,
    )
