"""What a scripted owner and model say about one small bakery."""

import json

from brain.studio.files import CATALOGUE, CONFIG, FAQ, INDEX, TEMPLATES, as_blocks, template
from tests.emulators.model import Stream

OPENING = "Tiệm Bánh Nhà Na bán bánh bông lan trứng muối 150k, su kem hộp 6 cái 45k, bánh chuối nướng 80k."
QUESTIONS = "Shop giao hàng và nhận thanh toán thế nào? Shop mở cửa lúc mấy giờ?"
DETAILS = "Ship nội thành 20k, nhận COD hoặc chuyển khoản. Mở 8h-20h, gọi 0901 234 567. Nói chuyện thân thiện nhé."
PLAN = {
    "shop_name": "Tiệm Bánh Nhà Na",
    "about": "Bánh nhà làm, giao tận nơi.",
    "tone": "thân thiện",
    "products": [
        {"name": "Bông lan trứng muối", "price": "150.000đ", "description": "Bánh bông lan phủ trứng muối."},
        {"name": "Su kem", "variant": "Hộp 6 cái", "price": "45.000đ"},
        {"name": "Bánh chuối nướng", "price": "80.000đ"},
    ],
    "delivery": ["Phí ship nội thành là 20.000đ."],
    "payment": ["Nhận COD hoặc chuyển khoản."],
    "hours": ["Mở cửa từ 8:00 đến 20:00."],
    "contact": ["Điện thoại 0901 234 567."],
    "open": ["Chính sách đổi trả"],
}
SHIPPING = "Dạ phí ship nội thành là 20.000đ ạ."


def _page():
    lines = template()[INDEX].splitlines(keepends=True)
    page = "".join(line for line in lines if "[[returns]]" not in line)
    facts = {topic: PLAN[topic][0] for topic in ("delivery", "payment", "hours")}
    facts |= {"shop name": PLAN["shop_name"], "about": PLAN["about"]}
    for name, text in (facts | {"contact": '<a href="tel:0901234567">0901 234 567</a>'}).items():
        page = page.replace(f"[[{name}]]", text)
    return page


FILES = {
    CONFIG: 'tone = "thân thiện"\ngreeting_message = "Tiệm Bánh Nhà Na chào bạn!"\n',
    TEMPLATES: '[[templates]]\nname = "Cảm ơn"\ncontent = "Tiệm cảm ơn bạn nhiều ạ!"\nkeywords = ["cảm ơn"]\n',
    FAQ: template()[FAQ]
    + f'"Phí ship bao nhiêu?","Giao hàng tốn bao nhiêu tiền?","","","{SHIPPING}"\n'
    + '"Mấy giờ mở cửa?","Tiệm bán tới mấy giờ?","","","Dạ tiệm mở cửa từ 8:00 đến 20:00 ạ."\n',
    CATALOGUE: template()[CATALOGUE]
    + '"Bông lan trứng muối","","150.000đ","Bánh bông lan phủ trứng muối."\n'
    + '"Su kem","Hộp 6 cái","45.000đ",""\n"Bánh chuối nướng","","80.000đ",""\n',
    INDEX: _page(),
}


def changed(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new)}


INVENTED = changed(FAQ, "20.000đ", "35.000đ")


def saying(text, **options):
    return Stream(*(text[at : at + 61] for at in range(0, len(text), 61)), **options)


def planning(**changes):
    return saying(f"Kế hoạch đã sẵn sàng.\n```spec\n{json.dumps(PLAN | changes, ensure_ascii=False)}\n```")


def writing(files, **options):
    return saying(f"Mình viết các tệp đây.\n{as_blocks(files)}", **options)
