from uuid import UUID

from storage.jobs import enqueue
from storage.operations import housekeeping
from tests.data import ANSWER, QUESTION, scapbot
from tests.emulators.base import eventually


async def test_a_failed_send_is_listed_and_goes_once_when_retried(desk):
    desk.bot.refuse(400, "Bad Request: something is off")
    await desk.say(QUESTION)
    [failed] = await eventually(lambda: desk.shop.items("/failed-sends"))
    assert (failed["content"], await desk.all_received()) == (ANSWER, [])
    path, stranger = f"/failed-sends/{failed['id']}/retry", await desk.gateway.sign_up()
    assert await stranger.items("/failed-sends") == []
    await stranger.post(path, expect=404)
    await desk.shop.post("/failed-sends/nonsense/retry", expect=404)
    await desk.shop.patch(f"/conversations/{failed['conversation_id']}", {"paused": True})

    await desk.shop.post(path, expect=204)
    await desk.shop.post(path, expect=409)
    assert await desk.all_received() == [ANSWER]
    assert await desk.shop.items("/failed-sends") == []


async def test_the_commands_list_and_retry_jobs_and_sends(desk):
    app, db, path = desk.gateway.app, desk.gateway.db, f"{desk.shop.tenant_id}/attachments/x"
    desk.bot.refuse(400, "Bad Request: something is off")
    await desk.say(QUESTION)
    [send] = await eventually(lambda: desk.shop.items("/failed-sends"))
    await app.files.put(path, b"x")
    await enqueue(db, "delete_file", UUID(desk.shop.tenant_id), {}, delay=3600)
    job = await db.fetchval(
        "UPDATE pgqueuer SET attempts = 7, execute_after = now() WHERE entrypoint = 'delete_file' RETURNING id"
    )
    await eventually(lambda: db.fetchval("SELECT status = 'failed' FROM pgqueuer WHERE id = $1", job))
    await db.execute("UPDATE pgqueuer_log SET created = created - interval '1 day'")
    await housekeeping.prune(db)

    _, listed, _ = await scapbot(app.settings, "failures")
    assert f"job  {job} " in listed and "delete_file: KeyError" in listed and f"send {send['id']}" in listed

    await db.execute("UPDATE pgqueuer SET payload = $2 WHERE id = $1", job, f'{{"path": "{path}"}}'.encode())
    assert (await scapbot(app.settings, "retry", job, send["id"]))[0] == 0
    assert await desk.received(1) == [ANSWER]
    await eventually(lambda: db.fetchval("SELECT count(*) = 0 FROM pgqueuer WHERE id = $1", job))
    assert not (app.settings.home / "files" / path).exists()
