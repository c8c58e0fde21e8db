"""A use case checks its caller by itself, whichever face calls it."""

from uuid import UUID

import pytest

from config.errors import Forbidden, NotFound
from gateway.services.access import requires
from gateway.services.assistants import assistants
from storage.accounts import users


async def test_a_use_case_refuses_another_shop_and_a_lower_role(start_gateway):
    gateway = await start_gateway()
    shop, other = await gateway.sign_up(), await gateway.sign_up()
    changes, assistant_id = assistants.AssistantChanges(name="Mới"), UUID(shop.assistant_id)
    for caller, refusal in ((other, NotFound), (await shop.invite("manager"), Forbidden)):
        with pytest.raises(refusal):
            await assistants.update(gateway.db, await users.by_token(gateway.db, caller.token), assistant_id, changes)
    assert (await shop.get(shop.assistant))["name"] != "Mới"
    owner = await users.by_token(gateway.db, shop.token)
    assert (await assistants.update(gateway.db, owner, assistant_id, changes)).name == "Mới"


def test_an_id_that_cannot_be_checked_is_refused_at_once():
    async def read(db, user, parcel_id: UUID): ...

    with pytest.raises(LookupError, match="parcel_id"):
        requires()(read)


async def test_a_change_to_a_conversation_is_made_whole_or_not_at_all(desk):
    await desk.ask("Phí ship bao nhiêu?")
    await desk.gateway.settle()
    path = f"/conversations/{(await desk.conversation())['id']}"
    await desk.shop.delete(desk.platform)
    changes = {"assigned_to": desk.shop.user_id, "pinned_facts": {"size": "M"}, "status": "open"}
    await desk.shop.patch(path, changes, expect=409)
    after = await desk.shop.get(path)
    assert (after["assigned_to"], after["contact"]["pinned_facts"]) == (None, {})
