"""What a table's headers mean, in Vietnamese (with or without accents) and English."""

import re
from enum import Enum, auto
from functools import lru_cache

from brain.knowledge.reading.document import fold


class Role(Enum):
    QUESTION = auto()
    ANSWER = auto()
    NAME = auto()
    SKU = auto()
    VARIANT = auto()
    STOCK = auto()
    IMAGE = auto()
    SALE = auto()  # a promotion's price
    SALE_DATE = auto()
    PRICE = auto()
    LIST = auto()  # the price before any reduction
    BASE = auto()  # "giá gốc": the list price in some shops, the cost in others
    WHOLESALE = auto()
    COST = auto()
    OTHER = auto()  # a common header with no special use


PRICES = {Role.SALE, Role.PRICE, Role.LIST, Role.BASE, Role.WHOLESALE}

_GOODS = (
    "san pham|sp|hang hoa|mat hang|hang|mon an|mon|dich vu|goi|do uong|thuc uong|khoa hoc|sach|product|item|service"
)
_PRICE = r"(?:(?:don|muc|bang) )?gia(?! (?:tri|cong|dinh|vi|han|dung|toc)\b)"
# The first pattern that matches a whole folded header decides.
_PATTERNS = (
    (Role.QUESTION, r"(?:(?:cac|noi dung|mau|customer|user|sample|faq) )?(?:cau hoi|questions?)(?: (?:\d+|thuong gap|mau|khac|tuong tu|(?:cua )?khach(?: hang)?|questions?|text|vi|en))*|(?:khach (?:hang )?)?hoi|q|thac mac|faq|cach hoi(?: khac)?"),
    (Role.ANSWER, r"(?:(?:noi dung|mau|shop|bot|suggested) )?(?:(?:cau )?tra loi|answers?)(?: (?:mau|chuan|goi y|(?:cua )?shop|answers?|text|vi|en))*|dap(?: an)?|giai dap|a|phan hoi|response|reply"),
    (Role.COST, rf"(?:.* )?(?:(?:{_PRICE}|tien) (?:von|nhap|mua vao|xuong|ncc|nha cung cap|dau vao|cost)|loi nhuan|cost (?:price|per item|of goods)|(?:purchase|buying|supplier|import) (?:price|cost)|cogs|profit)(?: .*)?|(?:von|lai|lai gop|tien lai|gia mua|gia thanh san xuat|margin|markup)(?: (?:%|vnd|d))?"),
    (Role.WHOLESALE, rf"{_PRICE} (?:ban )?(?:si|buon|dai ly|ctv|cong tac vien|npp|nhan vien|noi bo)(?: .*)?|(?:.* )?(?:wholesale|dealer|reseller|trade price)(?: .*)?|(?:ban )?(?:si|buon)"),
    (Role.SALE_DATE, r"date sale price .*|sale (?:price effective|start|end).*|(?:ngay|han|thoi gian) .*(?:khuyen mai|km|sale|giam gia).*"),
    (Role.SALE, rf"{_PRICE} (?:ban )?(?:khuyen mai|km|sale|flash sale|uu dai|(?:da )?giam|sau (?:khi )?(?:giam|km|khuyen mai|chiet khau|ck)|moi|soc)(?: .*)?|(?:sale|special|promo|promotion|promotional|discounted|discount|offer|new) price(?: .*)?"),
    (Role.BASE, rf"{_PRICE} goc(?: .*)?|(?:base price|(?:unit )?cost)(?: (?:vnd|usd))?"),
    (Role.LIST, rf"{_PRICE} (?:niem yet|ny|cu|bia|thi truong|so sanh|(?:truoc|chua) .*|de xuat)(?: .*)?|(?:.* )?(?:(?:list|regular|original|old) price|compare at price|msrp|rrp)(?: .*)?"),
    (Role.PRICE, rf"{_PRICE}(?: .*)?|(?:(?:unit|retail|selling|sales|variant|product|item|current) )?price(?: .*)?|(?:ban )?le|retail|hoc phi"),
    (Role.SKU, rf"(?:ma |variant |product )?sku(?: .*)?|ma(?: (?:{_GOODS}|so|phien ban))?|(?:(?:product|item) )?code|(?:product|item) (?:id|no)|msp|masp"),
    (Role.NAME, rf"ten(?: (?:{_GOODS}))*(?: (?:name|product name))?|{_GOODS}|(?:(?:{_GOODS}) )?(?:name|title)|products|items|tensp|tieu de|dish"),
    (Role.VARIANT, r"(?:ten )?(?:phan loai(?: hang)?|bien the|phien ban)|mau(?: sac)?(?: size)?|size(?: mau)?|kich (?:co|thuoc)|co|dung (?:tich|luong)|quy cach|thuoc tinh|gia tri thuoc tinh ?\d?|variant|variation|colou?r|option ?\d?(?: value)?"),
    (Role.STOCK, r"(?:(?:so luong|sl|hang) )?(?:ton(?: kho)?|con(?: lai)?)|so luong|sl|kho|stock(?: (?:qty|quantity|level))?|(?:variant )?inventory(?: (?:qty|quantity))?|quantity|qty"),
    (Role.IMAGE, rf"(?:(?:link|url|duong dan) )?(?:hinh anh|hinh|anh)(?: (?:{_GOODS}|dai dien|minh hoa|url.*|\d))?|(?:product )?(?:images?|photo|picture|img)(?: (?:url|link|src))?"),
    (Role.OTHER, r"stt|tt|id|no|ghi chu|mo ta|danh muc|nhom(?: hang)?|loai|dvt|don vi(?: tinh)?|khu vuc|tinh(?: thanh)?|(?:phi|cuoc)(?: \w+){0,2}|thoi gian(?: \w+){0,2}|can nang|chieu cao|chi nhanh|dia chi|dien thoai|sdt|gio mo cua|chat lieu|notes?|description|category|unit|region|area|zone|(?:shipping )?fee|time|weight|height|branch|address|phone|hours"),
)  # fmt: skip
_ROLE = re.compile("|".join(f"(?P<{role.name}>{pattern})" for role, pattern in _PATTERNS))


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    if len(header) > 80:
        return None
    if re.match(r"hãng\b", header, re.IGNORECASE):  # a brand, though it folds like "hàng"
        return Role.OTHER
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    for wording in (spaced, re.sub(r"\(.*|\[.*| / .*", "", spaced, flags=re.DOTALL)):
        if found := _ROLE.fullmatch(fold(wording)):
            return Role[str(found.lastgroup)]
    return None


def kind_of(header: list[str]) -> str | None:
    roles = {role_of(cell) for cell in header if cell}
    if {Role.QUESTION, Role.ANSWER} <= roles:
        return "faq"
    return "catalogue" if Role.NAME in roles and roles & PRICES else None
