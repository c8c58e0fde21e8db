"""A shop that sells, with as long a catalogue as a test needs."""

from contextlib import asynccontextmanager
from dataclasses import replace
from zoneinfo import ZoneInfo

from brain.orders.sale import Sale
from config.selling import Selling
from tests.brain.reply.shop import open_shop, turn_input

SELLING = Selling(
    shipping={"fee": 30_000, "zones": [{"name": "TP.HCM", "fee": 20_000}]},
    promotions=[{"name": "Riêng", "amount": 50_000, "code": "RIENG", "advertised": False}],
)
GOODS = """\
| Câu hỏi | Trả lời |
|---|---|
| Có được đổi trả không? | Dạ được đổi trả trong 7 ngày ạ. |
| Có gói quà không? | Dạ có gói bằng giấy kraft ạ. |

# Hàng

| Tên sản phẩm | Phân loại | Giá gốc | Giá khuyến mãi | Tồn kho | Danh mục |
|---|---|---|---|---|---|
| Nồi chiên Kalite | 4L | 1.500.000đ | 1.290.000đ | 37 | Nồi chiên |
| Nồi chiên Kalite | 6L | 1.890.000đ | | 0 | Nồi chiên |
| Nồi chiên Bear | | 890.000đ | | 12 | Nồi chiên |
| Ấm siêu tốc Sunhouse | | 210.000đ | | 5 | Ấm |
"""


@asynccontextmanager
async def open_selling_shop(database, settings, model, *, more_products=0):
    """Gives a function that asks it."""
    more = "".join(f"| Quạt đứng Senko mẫu Q{n} | | {400 + n}.000đ | | 9 | Quạt |\n" for n in range(more_products))
    async with open_shop(database, settings, GOODS + more, **model.settings, embedding_model="") as shop:
        sale = Sale(SELLING, ZoneInfo("Asia/Ho_Chi_Minh"), loaded=1)

        async def ask(*unanswered, lookups=(), **more):
            assistant = replace(shop.assistant(), sale=sale, lookups=lookups)
            return await shop.brain.decide(turn_input(*unanswered, assistant=assistant, **more))

        yield ask
