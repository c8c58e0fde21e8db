"""The carrier's report coming in, and the export going out."""

import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from gateway.infra.spreadsheets import as_text
from gateway.modules.sale.export import as_phone
from tests.harness import form


async def test_a_carriers_report_moves_only_orders_that_have_clearly_ended(store):
    await store.upload(shirts=20)
    conversation = await store.conversation()
    a, b, c, d, e = [(await store.order(conversation))["code"] for _ in range(5)]
    tracked = (await store.order(conversation, tracking_number="0012345678"))["code"]
    report = f"""\
BẢNG KÊ VẬN ĐƠN;;;;
Từ ngày: 01/01/2027;;;;

STT;Mã vận đơn;Mã đơn khách hàng;Trạng thái đối soát;Trạng thái;Ghi chú
1;V1;{a.lower()};Chưa đối soát;Giao hàng thành công;đổi cho đơn {b}
2;V2;{b};Đã đối soát;Giao hàng không thành công;
3;V3;{c};Chưa đối soát;Hoàn hàng thành công;
4;V4;{d};Chưa đối soát;Đã hủy;
5;V5;{d};Chưa đối soát;Đang giao;
6;V6;{e};Chưa đối soát;Đã huỷ;
7;="0012345678";;Chưa đối soát;ĐÃ GIAO HÀNG;
8;V8;KHAC-1;Chưa đối soát;Đã giao;
""".replace("\n", "\r\n")
    for encoding in ("utf-16", "utf-8-sig"):
        moves = await store.shop.post("/carrier-reports", data=form(report.encode(encoding), "bang ke.csv"))
        assert (moves["completed"], moves["returned"], moves["cancelled"]) == ([a, tracked], [c], [e])
        assert {skipped["order"] for skipped in moves["skipped"]} == {b, d, "V8"}
    assert await store.shirts_left() == 16
    refusal = await store.shop.post("/carrier-reports", data=form(f"Mã,Tiền\n{b},1\n".encode(), "a.csv"), expect=400)
    assert "Trạng thái" in refusal["error"]["message"]


async def test_the_export_is_safe_to_open(store):
    fields = {"name": "=1+1", "phone": "0901234567", "address": "12 Lê Lợi;@SUM(A1)", "tracking_number": "0012345"}
    order = await store.order(await store.conversation(), 2, **fields)
    path = f"{store.shop.assistant}/orders.csv"
    text = await store.shop.get(path)
    assert text.startswith("\ufeffMã đơn,")
    (row,) = csv.DictReader(io.StringIO(text[1:]))
    assert [row[name] for name in ("Mã đơn", "Người nhận", "Số điện thoại", "Địa chỉ", "Tổng cộng", "Mã vận đơn")] == [
        *(order["code"], "'=1+1", "090 123 4567", "12 Lê Lợi;'@SUM(A1)", "730000", "'0012345")
    ]
    assert len((await store.shop.get(path, params={"until": "2020-01-01"})).splitlines()) == 1
    found = await store.shop.get(f"{store.shop.assistant}/orders", params={"search": "0901", "since": "2020-01-01"})
    assert found["items"] == [order]


@given(st.text('=+-@,; \t\r\n"a1'), st.from_regex(r"\+?[0-9]{8,15}", fullmatch=True))
def test_no_cell_starts_a_formula_wherever_it_is_split(text, phone):
    for cell in (as_text(text), as_phone(phone)):
        assert not any(piece.lstrip(' "').startswith(tuple("=+-@")) for piece in re.split("[,;\t\r\n]", cell))
    assert re.sub("[ ()]", "", as_phone(phone)) == phone
    assert not as_phone(phone).isdigit()
