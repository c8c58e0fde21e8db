"""What a table's headers mean, in Vietnamese (with or without accents) and English."""

import re
from enum import Enum, auto
from functools import lru_cache

from config.folding import fold_label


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

GOODS = (
    "san pham|sp|hang hoa|mat hang|hang|mon an|mon|dich vu|goi|do uong|thuc uong|khoa hoc|sach|combo"
    "|product|item|service"
)
_PRICE = r"(?:(?:don|muc|bang) )?gia(?! (?:tri|cong|dinh|vi|han|dung|toc|ship|van chuyen|giao|coc)\b)"
_MORE = "(?: .*)?"
# The first role with a pattern that matches the whole folded header decides.
_PATTERNS = {
    Role.QUESTION: (
        r"(?:(?:cac|noi dung|mau|customer|user|sample|faq) )?(?:cau hoi|questions?)"
        r"(?: (?:\d+|thuong gap|mau|khac|tuong tu|(?:cua )?khach(?: hang)?|questions?|text|vi|en))*",
        r"(?:khach (?:hang )?)?hoi|q|thac mac|faq|cach hoi(?: khac)?",
    ),
    Role.ANSWER: (
        r"(?:(?:noi dung|mau|shop|bot|suggested|expected) )?(?:(?:cau )?tra loi|answers?)"
        r"(?: (?:mau|chuan|goi y|(?:cua )?shop|answers?|text|vi|en))*",
        r"dap(?: an)?|giai dap|a|phan hoi|response|reply",
    ),
    Role.COST: (
        rf"(?:.* )?(?:{_PRICE}|tien) (?:von|nhap|mua vao|ncc|nha cung cap|dau vao|cost){_MORE}",
        rf"(?:.* )?(?:cost (?:price|per item|of goods)|(?:purchase|buying|supplier|import) (?:price|cost)){_MORE}",
        rf"(?:loi nhuan|cogs|profit|gia thanh san xuat){_MORE}",
        r"(?:von|lai|lai gop|tien lai|gia mua|margin|markup)(?: (?:%|vnd|d))?",
    ),
    Role.WHOLESALE: (
        rf"(?:pl |tong )?{_PRICE} (?:ban |cho )?(?:si|buon|xuong|dai ly|ctv|cong tac vien|npp|nhan vien|noi bo){_MORE}",
        rf"(?:.* )?(?:wholesale|dealer price|reseller price|trade price){_MORE}|(?:ban )?(?:si|buon)(?: (?:tu )?\d.*)?",
    ),
    Role.SALE_DATE: (
        r"date sale price .*|sale (?:price effective|start|end).*",
        rf"(?:ngay|han|thoi gian|thoi han|bat dau|ket thuc|het) (?:.* )?(?:khuyen mai|km|sale|giam gia){_MORE}",
        r"(?:khuyen mai|km|sale) (?:tu|den|from|until)(?: het)?(?: ngay)?",
    ),
    Role.SALE: (
        rf"{_PRICE} (?:ban )?(?:khuyen mai|km|sale|flash sale|uu dai|(?:da )?giam|moi|soc){_MORE}",
        rf"{_PRICE} (?:ban )?sau (?:khi )?(?:giam|km|khuyen mai|chiet khau|ck){_MORE}",
        rf"(?:sale|special|promo|promotion|promotional|discounted|discount|offer|new) price{_MORE}",
    ),
    Role.BASE: (rf"{_PRICE} (?:goc{_MORE}|thanh)|(?:base price|(?:unit )?cost)(?: (?:vnd|usd))?",),
    Role.LIST: (
        rf"{_PRICE} (?:niem yet|ny|cu|bia|thi truong|so sanh|truoc|chua|de xuat){_MORE}",
        rf"(?:.* )?(?:(?:list|regular|original|old) price|compare at price|msrp|rrp){_MORE}",
    ),
    Role.PRICE: (
        rf"{_PRICE}{_MORE}|(?:ban )?le|retail|hoc phi",
        rf"(?:(?:unit|retail|selling|sales|variant|product|item|current) )?price{_MORE}",
    ),
    Role.SKU: (
        rf"(?:ma |variant |product )?sku{_MORE}|ma(?: (?:{GOODS}|so|phien ban))?|msp|masp",
        r"(?:(?:product|item) )?code|(?:product|item) (?:id|no)",
    ),
    Role.VARIANT: (
        r"(?:ten )?(?:phan loai(?: hang)?|bien the|phien ban)|mau(?: sac)?(?: size)?|size(?: mau)?|co",
        r"kich (?:co|thuoc)|dung (?:tich|luong)|bo nho|quy cach|thuoc tinh|gia tri thuoc tinh ?\d?",
        r"variant|variation|colou?r|option ?\d?(?: value)?",
    ),
    Role.NAME: (
        rf"ten(?: (?:{GOODS}))*(?: (?:name|product name))?|{GOODS}|tensp|tieu de",
        rf"ten(?: (?:{GOODS}|vat tu|thiet bi))*(?: va)?(?: (?:quy cach|nhan hieu|mo ta|model|thong so))+",
        r"ten (?!khach|nha |ncc|nhom|danh muc|nhan vien|nguoi|shop|cua hang|chi nhanh|thuong hieu|thuoc tinh)"
        r"[a-z]+(?: [a-z]+)?",
        rf"(?:(?:{GOODS}) )?(?:name|title)|products|items|dish",
    ),
    Role.STOCK: (
        r"(?:(?:so luong|sl|hang) )?(?:ton(?: kho)?(?: hien tai| cuoi(?: ky)?)?|con(?: lai)?)|so luong|sl|kho",
        r"stock(?: (?:qty|quantity|level))?|(?:variant )?inventory(?: (?:qty|quantity))?|quantity|qty",
    ),
    Role.IMAGE: (
        rf"(?:(?:link|url|duong dan) )?(?:hinh anh|hinh|anh)(?: (?:{GOODS}|dai dien|minh hoa|url.*|\d))?",
        r"(?:product )?(?:images?|photo|picture|img)(?: (?:url|link|src))?",
    ),
    Role.OTHER: (
        r"stt|tt|ghi chu|mo ta|danh muc|nhom(?: hang)?|loai|dvt|don vi(?: tinh)?|khu vuc|tinh(?: thanh)?|chat lieu",
        r"(?:phi|cuoc|thoi gian)(?: \w+){0,2}|can nang|chieu cao|chi nhanh|dia chi|dien thoai|sdt|gio mo cua",
        r"id|notes?|description|category|unit|region|area|zone|(?:shipping )?fee|time|weight|height|branch",
        r"address|phone|hours",
    ),
}
_ROLE = re.compile("|".join(f"(?P<{role.name}>{'|'.join(patterns)})" for role, patterns in _PATTERNS.items()))
# Words that lose their difference from a header ("hàng", "cỡ", "màu") along with their accents.
_LOOK_ALIKES = re.compile(r"hãng|tên hãng|có|mẫu|khổ|khô", re.IGNORECASE)
_AMOUNT = re.compile(r"\$?[\d.,]{5,}\D{0,4}|\d+k", re.IGNORECASE)


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    if len(header) > 80 or _LOOK_ALIKES.fullmatch(header):
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    for wording in (spaced, re.sub(r"\(.*|\[.*| / .*", "", spaced, flags=re.DOTALL)):
        if found := _ROLE.fullmatch(fold_label(wording)):
            return Role[str(found.lastgroup)]
    is_variant = "/" in header and any(role_of(part) is Role.VARIANT for part in header.split("/"))  # "Size/Loại"
    return Role.VARIANT if is_variant else None


class Detail(Enum):
    """A column that tells more of a product, but is too common elsewhere to show that a row is a header."""

    UNIT = auto()
    CURRENCY = auto()
    CATEGORY = auto()
    STATUS = auto()
    PROMOTION = auto()
    TAX = auto()
    COMBO_PRICE = auto()
    ON_SALE = auto()  # yes or no
    IN_STOCK = auto()  # yes or no
    PERIOD = auto()  # a sale's days, if the table has a sale price
    WEIGHT = auto()
    PARTS = auto()
    INGREDIENTS = auto()  # or a combo's parts
    GIFT = auto()
    NOTE = auto()
    OTHER_PRICE = auto()  # by its cells: money that is not the price
    UNDECIDED = auto()  # until the owner has answered
    FIGURE = auto()  # a row's number, a sum or a count: nothing to tell a customer


Meaning = Role | Detail

_DETAILS = {
    Detail.ON_SALE: r"(?:dang|con) (?:kinh doanh|ban)|hien thi|(?:is )?active|published",
    Detail.IN_STOCK: r"con hang|co san|in stock|available",
    Detail.PERIOD: (
        r"(?:ap dung )?(?:tu|den)(?: het)? ngay|(?:ngay )?(?:bat dau|ket thuc)|(?:thoi gian|han|ngay) ap dung"
        r"|ap dung (?:tu|den)|(?:start|end) date|valid (?:from|until|to)"
    ),
    Detail.WEIGHT: r"(?:khoi luong|trong luong|(?:net )?weight)(?: tinh)?(?: \w+)?|can nang (?:g|gr|gram)",
    Detail.PARTS: (
        r"(?:(?:combo|set|bo|san pham) )?(?:bao )?gom(?: co| cac san pham)?|hang thanh phan|includes|components"
        r"|(?:thanh phan|san pham|sp|mon|chi tiet|noi dung)(?: trong| cua)? (?:combo|set|bo)|bundle (?:items|contents)"
    ),
    Detail.INGREDIENTS: r"thanh phan",
    Detail.GIFT: r"qua(?: tang)?(?: kem(?: theo)?)?|(?:hang )?tang(?: kem)?|(?:free )?gifts?",
    Detail.NOTE: r"ghi chu|luu y|chu thich|notes?|remarks?",
    Detail.UNIT: r"dvt|dv tinh|don vi(?: tinh| ban)?|unit|uom",
    Detail.CURRENCY: r"(?:don vi|loai) tien(?: te)?|tien te|currency",
    Detail.CATEGORY: rf"(?:ten )?(?:danh muc|nhom|loai|nganh)(?: (?:{GOODS}))?|(?:product )?(?:categor(?:y|ies)|type)",
    Detail.STATUS: (
        r"(?:tinh trang|trang thai)(?: hang| kho| ban)?|con(?: hang)? het(?: hang)?|(?:stock )?status|availability"
    ),
    Detail.PROMOTION: (
        r"(?:% |muc )?(?:giam(?: gia)?|khuyen mai|km|uu dai|chiet khau|ck|sale|discount|promotion)(?: (?:%|vnd|d))?"
    ),
    Detail.TAX: r"(?:% |muc )?(?:thue )?(?:vat|gtgt|thue|tax)(?: suat| rate)?(?: %)?",
    Detail.FIGURE: (
        r"stt|tt|no|id|tong|(?:thanh tien|tong (?:tien|cong|gia|so|sl|ton)|doanh thu|doanh so|gia tri ton"
        r"|ton|so luong|sl|da ban|total|amount|revenue|sold|stock|inventory|qty|quantity)(?: .*)?"
    ),
}
_COMBO_PRICE = re.compile(r"gia (?:ban )?(?:combo|set|(?:tron|ca) bo)")
_DETAIL = re.compile("|".join(f"(?P<{detail.name}>{pattern})" for detail, pattern in _DETAILS.items()))


def meaning_of(header: str) -> Meaning | None:
    role = role_of(header)
    if role is Role.PRICE and _COMBO_PRICE.fullmatch(fold_label(header.partition("(")[0])):
        return Detail.COMBO_PRICE
    found = _DETAIL.fullmatch(fold_label(header)) if role in (None, Role.OTHER) and header.lower() != "tầng" else None
    return Detail[str(found.lastgroup)] if found else None if role is Role.OTHER else role


def kind_of(header: list[str]) -> str | None:
    roles = {role_of(cell) for cell in header if cell}
    if {Role.QUESTION, Role.ANSWER} <= roles:
        return "faq"
    # "Hàng hóa | Giá treo áo | 350.000" is a product, though its words could be headers.
    return "catalogue" if Role.NAME in roles and roles & PRICES and not any(map(_AMOUNT.fullmatch, header)) else None
