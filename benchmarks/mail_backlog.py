"""Time for a starting gateway to store the mail that piled up while it was down. The aim is 1,000 within 30 s.

Run with `python -m benchmarks.mail_backlog [MAILS]`. The IMAP server, pymap, shares the process, so its time counts.
"""

import sys
import tempfile
import time
from pathlib import Path

import uvloop

from config.settings import Settings
from tests.emulators.base import eventually
from tests.emulators.email import Emulator, letter
from tests.harness import Gateway

SECONDS_A_MAIL = 0.03
QUOTE = "Vào Th 3, 5 thg 1, 2027 lúc 08:02 Shop <shop@shop.example> đã viết:\n" + "> Dạ mẫu này còn đủ size ạ.\n" * 30


def sample(number: int, to: str) -> bytes:
    """Text and HTML, with a quote. Every tenth has a picture of 100 kB."""
    text = f"Cho mình hỏi đơn {number} khi nào giao?\n\n{QUOTE}"
    mail = letter(f"Khách {number} <khach{number}@mail.example>", to, text, f"Đơn hàng {number}")
    mail.add_alternative(f"<div>{text}</div>", subtype="html")
    if number % 10 == 0:
        mail.add_attachment(bytes(100_000), maintype="image", subtype="png", filename="ảnh.png")
    return bytes(mail)


async def measure(count: int, home: Path) -> float:
    provider = Emulator()
    await provider.start()
    mailbox, settings = provider.new_account(), Settings(_env_file=None, home=home, **provider.settings)
    # A gateway in the web role keeps the database up, and reads no mail.
    web = await Gateway.start(settings, role="web")
    try:
        await (await web.sign_up()).connect("email", mailbox, ai_mode_enabled=False)
        for number in range(count):
            await mailbox.put(sample(number, mailbox.address))

        async def stored() -> int:
            return int(await web.db.fetchval("SELECT count(*) FROM messages WHERE direction = 'inbound'"))

        async def is_done() -> bool:
            return await stored() == count

        if await stored():
            raise RuntimeError("Mail was read before the clock started.")
        began = time.perf_counter()
        worker = await Gateway.start(settings)
        try:
            await eventually(is_done, 60 + count * SECONDS_A_MAIL * 10)
            return time.perf_counter() - began
        finally:
            await worker.stop()
    finally:
        await web.stop()
        await provider.stop()


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the database runs as another user
        seconds = uvloop.run(measure(count, Path(folder) / "home"))
    print(f"{count} mails stored in {seconds:.1f} s ({count / seconds:.0f} a second), start-up included")
    sys.exit(seconds > max(count, 1000) * SECONDS_A_MAIL)


if __name__ == "__main__":
    main()
