import random

import pytest

from config.errors import Unavailable
from config.settings import Settings
from storage.files import FileStore
from tests.data import busy_customer, stocked_shop, tables_naming
from tests.processes import free_port


def store(home, url=None):
    return FileStore(Settings(_env_file=None, home=home, files_url=url))


@pytest.mark.parametrize("kind", ["local", "s3"])
async def test_both_stores_behave_alike(kind, s3, tmp_path):
    files, large = store(tmp_path, s3() if kind == "s3" else None), random.Random(1).randbytes(11 * 2**20)
    stored = {"a/documents/1": large, "a/attachments/2": b"", "ab/documents/3": b"other"}
    for path, content in stored.items():
        await files.put(path, content)
    assert await files.get("a/documents/1") == large
    listed = {path: (size, b"".join([p async for p in pieces])) async for path, size, pieces in files.contents()}
    assert listed == {path: (len(content), content) for path, content in stored.items()}

    for _ in range(2):
        await files.delete("a/attachments/2")
        await files.delete_folder("a")
    assert [path async for path in files.paths()] == ["ab/documents/3"]
    with pytest.raises(FileNotFoundError):
        await files.get("a/documents/1")


async def test_a_failing_store_is_named_and_its_secret_is_not(s3, tmp_path):
    url = s3()
    closed = f"{url.partition('?')[0]}?endpoint=http://127.0.0.1:{free_port()}"
    for broken in (url.replace("s3cret", "wr0ng"), closed, f"{url}&colour=red", "ftp://shop:s3cret@bucket"):
        with pytest.raises(Unavailable) as raised:
            await store(tmp_path, broken).put("a/b", b"x")
        assert "s3cret" not in str(raised.value) and "wr0ng" not in str(raised.value)


async def test_a_gateway_keeps_serves_and_erases_its_files_in_s3(s3, start_gateway, telegram):
    gateway = await start_gateway(**telegram.settings, files_url=s3())
    shop, bot = await stocked_shop(gateway, telegram)
    customer = await busy_customer(gateway, shop, bot)
    assert (await shop.upload("Phí ship là 30.000đ.".encode(), "ship.txt"))["status"] == "ready"
    photo = next(file for message in await shop.messages(customer.chat) for file in message["attachments"])
    async with gateway.http.get(photo["url"]) as answer:
        assert await answer.read() == f"photo of {customer.mark}".encode()
    assert not (gateway.app.settings.home / "files").exists()
    assert await tables_naming(gateway.db, "s3cret") == set()

    await shop.delete(f"/contacts/{customer.contact_id}")
    assert {path.split("/")[1] async for path in gateway.app.files.paths()} == {"documents", "studio"}
