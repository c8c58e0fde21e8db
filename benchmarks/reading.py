"""CPU time to read large files, and the longest pause that reading causes in the event loop.

Run with `python -m benchmarks.reading [WORD]`, where WORD picks the cases whose name has it.
"""

import asyncio
import gc
import resource
import sys
import time
from collections.abc import Callable
from functools import partial

from brain.documents import read_file
from tests.brain.documents import samples

SENTENCE = "Khách hàng được đổi sản phẩm số {} trong vòng bảy ngày nếu còn nguyên tem mác và chưa dùng."


def catalogue(count: int) -> list[list[str]]:
    rows = [
        [f"SP{n:06}", f"Áo thun cổ tròn mẫu {n}", "Đen", f"{100 + n % 900}.000đ", str(n % 50), f"Vải mềm, lô {n}"]
        for n in range(count)
    ]
    return [samples.CATALOGUE[0], *rows]


def table(extension: str, count: int) -> bytes:
    return bytes(samples.WRITERS[extension](catalogue(count)))


def prose_pdf(lines: int = 300 * 45) -> bytes:
    pdf = samples.new_pdf()
    for line in range(lines):
        if line and line % 45 == 0:
            pdf.add_page()
        pdf.text(10, 30 + line % 45 * 5, SENTENCE.format(line))
    return bytes(pdf.output())


def table_pdf(count: int = 300 * 34 - 1) -> bytes:
    pdf = samples.new_pdf()
    for line, row in enumerate(catalogue(count)):
        if line and line % 34 == 0:
            pdf.add_page()
        for left, cell in zip((10, 35, 95, 115, 140, 160), row, strict=True):
            pdf.text(left, 30 + line % 34 * 7, cell)
    return bytes(pdf.output())


def formatted_area() -> bytes:
    """100 products above a million cells that have a style and no value."""
    parts = samples.unzipped(table("xlsx", 100))
    columns = [first + second for first in "ABCDEFGHIJ" for second in "ABCDEFGHIJ"]
    rows = (
        f'<row r="{n}">' + "".join(f'<c r="{c}{n}" s="0"/>' for c in columns) + "</row>" for n in range(200, 10_200)
    )
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</sheetData>", "".join(rows).encode() + b"</sheetData>")
    return bytes(samples.zipped(parts))


CASES: dict[str, Callable[[], bytes]] = {
    "one line.txt": lambda: SENTENCE.encode(),
    "100 rows.xlsx": partial(table, "xlsx", 100),
    "100 rows and a million formatted cells.xlsx": formatted_area,
    **{f"10,000 rows.{kind}": partial(table, kind, 10_000) for kind in ("csv", "xlsx", "xls", "ods", "html")},
    **{f"100,000 rows.{kind}": partial(table, kind, 100_000) for kind in ("csv", "xlsx")},
    "300 pages of prose.pdf": prose_pdf,
    "300 pages of price table.pdf": table_pdf,
}


async def measure(name: str, content: bytes) -> str:
    gc.collect()  # what making the file left behind is no cost of reading it
    longest = 0.0
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    started = time.process_time()
    task = asyncio.create_task(read_file(content, name))
    while not task.done():
        tick = time.thread_time()
        await asyncio.sleep(0.002)
        longest = max(longest, time.thread_time() - tick)
    own = time.process_time() - started
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    child = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"| {name} | {len(task.result().chunks):,} | {child:.2f} | {own:.2f} | {longest * 1000:.0f} |"


def main() -> None:
    print("| File | Chunks | Parser CPU (s) | Gateway CPU (s) | Longest pause (ms) |\n|---|---|---|---|---|")
    for name, make in CASES.items():
        if "".join(sys.argv[1:2]) in name:
            print(asyncio.run(measure(name, make())), flush=True)


if __name__ == "__main__":
    main()
