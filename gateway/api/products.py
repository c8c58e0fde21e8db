"""Products: each is one variant, whether a file listed it or it was added by hand."""

from uuid import UUID

from gateway.services.catalogue import figures, forms, products
from gateway.services.catalogue.forms import ListedProduct
from gateway.services.paging import Page
from gateway.web.routing import Call, Routes

routes = Routes("products")


@routes.get("/assistants/{assistant_id}/products")
async def list_products(call: Call, assistant_id: UUID, query: forms.ProductFilter) -> Page[ListedProduct]:
    return await products.listed(call.app.db, call.user, assistant_id, query)


@routes.post("/assistants/{assistant_id}/products", needs=products.add, status=201)
async def add(call: Call, assistant_id: UUID, body: forms.NewProduct) -> ListedProduct:
    """Another variant of a product is added under the same `name`."""
    return await products.add(call.app.db, call.app.library, call.user, assistant_id, body)


@routes.get("/products/{product_id}")
async def get(call: Call, product_id: UUID) -> ListedProduct:
    return await products.get(call.app.db, call.user, product_id)


@routes.patch("/products/{product_id}", needs=products.edit)
async def edit(call: Call, product_id: UUID, body: forms.ProductChanges) -> ListedProduct:
    """An edit holds until the product's file changes the same field. A number in `stock` is a new count."""
    return await products.edit(call.app.db, call.app.library, call.user, product_id, body)


@routes.post("/products/{product_id}/count", needs=products.enter_count)
async def enter_count(call: Call, product_id: UUID, body: forms.NewCount) -> ListedProduct:
    """This many are on the shelf now, even if the last count was the same. Open orders stay reserved."""
    return await products.enter_count(call.app.db, call.app.library, call.user, product_id, body)


@routes.post("/products/{product_id}/withdraw")
async def withdraw(call: Call, product_id: UUID) -> ListedProduct:
    """No customer hears of it until it is restored."""
    return await products.set_withdrawn(call.app.db, call.app.library, call.user, product_id, True)


@routes.post("/products/{product_id}/restore")
async def restore(call: Call, product_id: UUID) -> ListedProduct:
    return await products.set_withdrawn(call.app.db, call.app.library, call.user, product_id, False)


@routes.post("/products/{product_id}/revert", needs=products.revert)
async def revert(call: Call, product_id: UUID, body: forms.Reversal) -> ListedProduct:
    """Gives these edited fields the values in the product's file again."""
    return await products.revert(call.app.db, call.app.library, call.user, product_id, body)


@routes.post("/figures")
async def read_figure(call: Call, body: figures.TypedFigure) -> figures.ReadFigure:
    """Gives the number that a person means by `90.000`, `20k` or `0,2`, or refuses. It stores nothing."""
    return figures.read(body)
