import asyncio
import json
import os
import re
import sys

from tests.brain.knowledge.shop import CATALOGUE, FAQ

QUESTIONS = """question,answer
phi giao hang bn,30k
co dc doi tra k,14 ngày
shop có tuyển nhân viên kế toán,-
"""


async def test_ingest_and_eval_work_with_no_worker_running(start_gateway, tmp_path):
    gateway = await start_gateway(role="web")
    shop, settings = await gateway.sign_up(), gateway.app.settings
    environment = {"SCAPBOT_HOME": str(settings.home), "SCAPBOT_DATABASE_URL": settings.database_url.get_secret_value()}

    async def scapbot(command, *given):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", "from gateway.cli import main; main()", command, shop.assistant_id, *given),
            env=os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
            cwd=tmp_path,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        printed, errors = await process.communicate()
        return process.returncode, " ".join(printed.decode().split()), errors.decode()

    files = {"a/list.csv": CATALOGUE, "b/list.csv": FAQ, "c.csv": FAQ, "empty.txt": "", "~$lock.xlsx": "", ".git/x": ""}
    for name, text in files.items():
        (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shop" / name).write_text(text, encoding="utf-8")
    status, printed, errors = await scapbot("ingest", "shop")
    assert status == 1 and errors.startswith("[4/4] empty.txt: failed.")
    assert "a/list.csv: ready, 3 chunks" in printed and "b/list.csv: ready, 2 chunks" in printed
    assert "c.csv: unchanged" in printed

    (tmp_path / "hats.csv").write_text("Tên,Giá\nMũ len,95\nMũ cói,120\n", encoding="utf-8")
    _, printed, _ = await scapbot("ingest", "hats.csv")
    assert "needs a look Products: 2 · No price: 2 Columns: Tên = name, Giá = awaits your answer" in printed
    [key] = re.findall(r"scapbot answer \S+ (\S+) 1000 # 95 → 95.000đ", printed)
    assert "must be one of" in (await scapbot("answer", key, "10"))[2]
    _, printed, _ = await scapbot("answer", key, "1000")
    assert printed == "hats.csv: ready, 2 chunks (version 2) Products: 2 Columns: Tên = name, Giá = price"

    (tmp_path / "test.csv").write_text(QUESTIONS, encoding="utf-8")
    status, printed, _ = await scapbot("eval", "test.csv")
    assert status == 0
    for line in ("rank 1: 1 of 2", "Answered right: 1 of 2", "Answered wrong: 1 of 3", "Rightly handed over: 1 of 1"):
        assert line in printed
    assert "why: The reply lacks “14 ngày”." in printed

    status, printed, _ = await scapbot("eval", "test.csv", "--json", "--fail-on", "wrong")
    assert (status, [row["result"] for row in json.loads(printed)["rows"]]) == (3, ["right", "wrong", "right"])
    (tmp_path / "unmet.txt").write_text(
        "shop có tuyển nhân viên kế toán | có tuyển\nphi giao hang bn", encoding="utf-8"
    )
    assert [(await scapbot("eval", "unmet.txt", "--fail-on", kind))[0] for kind in ("wrong", "unmet")] == [0, 3]
    status, _, errors = await scapbot("eval", "--chats", "5")
    assert (status, "Import past chats first" in errors) == (1, True)
    assert await gateway.db.fetchval("SELECT count(*) FROM evaluations") == 0
