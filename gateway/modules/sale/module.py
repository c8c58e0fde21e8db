"""What the module adds."""

from config.selling import SELLING_MODULE
from gateway.modules.contract import Module
from gateway.modules.sale.api import routes
from gateway.modules.sale.checkout import check_out
from gateway.modules.sale.jobs import jobs
from gateway.modules.sale.own_orders import LOOKUP
from gateway.modules.sale.pages import pages
from gateway.modules.sale.rules import load_with_stock
from storage.sale.tables import TABLES


class _Ordering:
    load = staticmethod(load_with_stock)
    check_out = staticmethod(check_out)


MODULE = Module(
    id=SELLING_MODULE,
    name="AI-SALE",
    description="Lên đơn và gợi ý mua thêm",
    package=__package__,
    is_default=True,
    tables=TABLES,
    lookups=[LOOKUP],
    ordering=_Ordering(),
    routes=routes,
    pages=pages,
    jobs=jobs,
)
