"""What each amount in a reply is given as: a price, a fee, a total, and so on."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from brain.grounding.figures import Figure
from brain.grounding.reading import Chain, ReadText

Use = Literal["price", "former", "total", "fee", "threshold", "ceiling", "off", "saving", "gap", "deposit", "other"]

SHIP = r"(?:ship\w*|giao(?: hang)?|van chuyen|cuoc|deliver\w*|postage)"
_ABOUT = r"khoang|tam|gan|co|chung|xap xi|tren duoi|about|around|roughly|approximately|nearly|almost"
_FILL = (
    rf"(?: (?:{_ABOUT}|la|chi|con|duoc|ngay|luon|them|toi|den|tan|gia|di|hien|tai|dang|se|thi|cho|chi|anh|ban|minh|em"
    r"|cua"
    r"|dung|hon|co|nay|truc tiep|thang|DA|da|is|was|of|you|only|just|be|would|will|by|an?|extra|another|@))*\W* ?$"
)
_WITH_SHIPPING = rf"\b(?:ca|gom|cong|kem|tinh|voi|va|with|includ\w+|incl|plus)(?: (?:ca|them|luon|phi|tien))* {SHIP}"
WITHOUT_SHIPPING = re.compile(
    rf"\b(?:(?:chua|khong)(?: (?:bao|gom|tinh|ke|co|cong|kem|phi|tien))+|before|excluding|without|not including) {SHIP}"
)
WITH_SHIPPING = re.compile(_WITH_SHIPPING)
_TOTAL = (
    r"\b(?:tong|thanh tien|thanh toan|tat ca|tam tinh|tien hang|cong lai|total|subtotal|altogether|comes? to|pay)\b"
)


def _cues(*patterns: tuple[Use, str]) -> list[tuple[Use, re.Pattern[str]]]:
    return [(use, re.compile(pattern)) for use, pattern in patterns]


_LEADS = _cues(
    ("total", r"= ?$"),
    ("former", r"\b(?:giam|ha|sale|down|reduced|discounted)(?: gia)? (?:tu|from) $|\b(?:thay vi|instead of|was) $"),
    (
        "ceiling",
        r"\b(?:toi (?:da|DA)|khong qua|up to|capped at|cap of|max(?:imum)?(?: discount)?|at most)"
        rf"(?: giam)?{_FILL}",
    ),
    ("total", r"\b(?:giam|tru|bot|sale|ma \S+)(?: \S+){0,3} (?:con|xuong)(?: lai| chi| la| co)*:? $"),
    ("saving", rf"\b(?:tiet kiem|loi|save[sd]?|saving)(?: hon| tien)?{_FILL}"),
    ("off", rf"\b(?:giam|bot|tru|voucher|coupon|chiet khau|discount|takes?){_FILL}|(?:^|[ :(])[-−]$"),
    (
        "gap",
        r"\b(?:(?<!toi )thieu|chenh(?: lech| nhau)?|(?:re|dat|mac|cao|thap|nhinh|it|nhieu) hon"
        rf"|hon (?:kem|nhau)){_FILL}",
    ),
    ("gap", rf"\b(?:(?:re|dat|mac|cao|thap) hon|chenh|difference)\b[^§]*$|\b(?:con du|du ra|bu|vuot){_FILL}"),
    ("deposit", rf"\b(?:coc|tra truoc|deposit)(?: truoc)?{_FILL}"),
)
_TAILS = _cues(
    ("former", r" ?(?:(?:nay |gio |dang |hien )*(?:giam|sale|ha)(?: gia)? (?:chi )?(?:con|xuong)|->|→|~~)"),
    ("former", r" la gia (?:cu|goc|niem yet|truoc|chua)\b"),
    ("off", r" (?:off|discount)\b"),
    ("threshold", r" (?:tro len|or more|and (?:up|above|over)|(?:\w+ ){0,2}(?:threshold|minimum))\b"),
    ("gap", r" (?:nua\b|more\b|less\b|cheaper|short\b|away\b)"),
    ("fee", rf" (?:(?:phi|tien|for|in) {SHIP}|(?:ship|shipping|delivery)\b(?! §| la | ve | di |:))"),
)
_FORMER = re.compile(
    r"\b(?:goc|gia cu|gia bia|niem yet|gia thuong|binh thuong|ngay thuong|truoc (?:day|kia|do|(?:khi )?(?:giam|sale))"
    r"|luc truoc"
    r"|(?:khi )?chua (?:giam|sale)|original\w*|regular\w*|normally|usual\w*|list price)\b(?!.*\b(?:con|nay|hien|now)\b)"
)
_DOWN_TO = re.compile(r"(?: (?:nay|gio|hien|dang|giam|ha|chi))* (?:xuong|con|down to)\b")
_BOUND = re.compile(
    r"(?:\b(?:tu|tren|duoi|du|dat|qua|vuot|toi|hon|over|from|above|under|below|reach\w*|least)|[>≥<]) ?$"
)
_MINIMUM = re.compile(
    r"\b(?:toi thieu|(?:du|dat|toi|qua|vuot|tren|duoi) muc|muc free\w*|moc|nguong|minimum|threshold)(?: \S+){0,4} $"
)
_OF_AN_ORDER = re.compile(
    r"\b(?:don|bill|orders?|spend|free ?ship\w*|free|mien|ap dung|ma|code|giam|(?:mat|bao) ship|tien hang)\b"
)
_CHARGE = re.compile(rf"\b(?:(?<!free)(?<!free )(?<!mien phi ){SHIP}|(?<!mien )(?<!chi )phi|fee)\b")
_PRICED = re.compile(r"\b(?:gia|price|costs?)\b")
_PRICING = re.compile(rf"(?:@|\b(?:gia|price|costs?|nay|sale|ban)\b)(?: (?:ben|shop|uu dai|tot))*{_FILL}")
_SUMMED = re.compile(rf"{_TOTAL}|\b(?:thanh|het|tra|don(?: hang)?(?: \S+){{0,4}}|order(?: \S+){{0,3}}){_FILL}")
_ROUGH = re.compile(rf"(?:\b(?:{_ABOUT.replace('|co|', '|')}|hon|chua (?:toi|den)|over|under)(?: chi)? |[~≈] ?)$")


@dataclass(slots=True)
class ReplyAmount:
    figure: Figure
    use: Use
    lead: str  # its clause's plain words since the amount before it
    tail: str  # and up to the next
    goods: Chain | None  # those that its own clause names
    follows_a_fee: bool = False  # in its clause, so that the words between may be the fee's

    @property
    def is_guessed_fee(self) -> bool:
        """Whether it is taken for a fee only since shipping is spoken of elsewhere."""
        return self.use == "fee" and (self.follows_a_fee or not _CHARGE.search(self.lead + self.tail))

    @property
    def start(self) -> int:
        return self.figure.span[0]

    @property
    def value(self) -> Decimal:
        return self.figure.values[0]

    @property
    def may_be_price(self) -> bool:
        return self.use in ("price", "other")

    @property
    def is_rough(self) -> bool:
        return bool(_ROUGH.search(self.lead))


def amounts_of(reply: ReadText, asked: ReadText) -> list[ReplyAmount]:
    amounts: list[ReplyAmount] = []
    for figure in sorted(reply.amounts, key=lambda one: one.span):
        start, end = figure.span
        lead, tail = reply.before(start).rpartition("§")[2], reply.after(end).partition("§")[0]
        lead = " den " if reply.plain[max(0, start - 2) : start] == "§-" else lead  # a range, and no minus
        goods = reply.own_goods(start, end)
        last = amounts[-1] if amounts and amounts[-1].start >= reply.sentence(start)[0] else None
        use = _use(lead, tail, reply.words(*reply.sentence(start))) or _by_context(reply, asked, figure, lead, last)
        follows_a_fee = bool(last and last.use == "fee" and last.start >= reply.clause(start)[0])
        amounts.append(ReplyAmount(figure, use, lead, tail, goods, follows_a_fee))
    return amounts


def _use(lead: str, tail: str, sentence: str) -> Use | None:
    """By the words next to it."""
    if _MINIMUM.search(lead) and not re.search(r"\b(?:(?<!toi )thieu|them|toi DA|tam|ngan sach)\b", lead):
        return "threshold"
    is_bound = _BOUND.search(lead) and not _LEADS[1][1].search(lead)
    is_of_order = re.search(r"\b(?:don|bill|orders?|spend|free\w*|mien|mua|du|dat)\b", lead) or "@" not in lead
    if is_bound and is_of_order and _OF_AN_ORDER.search(sentence) and not re.search(r"\b(?:gia|re|dat hon)\b", lead):
        is_fee = _CHARGE.search(lead) and not re.search(r"\b(?:don|orders?)\b", lead)
        is_markdown = lead.endswith("tu ") and _DOWN_TO.match(tail)
        return "fee" if is_fee else "former" if is_markdown else "threshold"
    if lead.endswith(("tu ", "from ")) and _DOWN_TO.match(tail):
        return "former"
    found = next((use for use, cue in _LEADS if cue.search(lead)), None)
    found = found or next((use for use, cue in _TAILS if cue.match(tail)), None)
    if found == "ceiling" and not re.search(r"%|giam|off|discount", sentence):
        return None
    return found or ("former" if _FORMER.search(lead) else None)


def _by_context(reply: ReadText, asked: ReadText, figure: Figure, lead: str, last: ReplyAmount | None) -> Use:
    start = figure.span[0]
    opening = reply.words(max(reply.sentence(start)[0], last.figure.span[1] if last else 0, start - 200), start)
    if re.search(r"%(?: \S+){0,2}\W* (?:\(|(?:la|tuc|tuong duong|which is|that'?s)(?: la)? )$", opening):
        return "deposit" if re.search(r"\b(?:coc|deposit)\b", opening) else "off"  # "giảm 10% (35k)"
    rest = WITHOUT_SHIPPING.sub("", lead)
    is_with = WITH_SHIPPING.search(rest)
    is_added = is_with and (
        (re.search(r"\b(?:cong|plus|va|voi|kem)\b", is_with[0]) and "§" in reply.plain[figure.span[1] :])
        or (last and last.use != "fee" and "§" in reply.words(figure.span[1], reply.sentence(start)[1]))
    )
    charge = max(_CHARGE.finditer(rest), key=re.Match.start, default=None)
    after_charge = re.sub("costs?", "", rest[charge.end() :]) if charge else ""
    goes_on_to_goods = re.search(rf"{_TOTAL}|{_PRICED.pattern}(?<!dong gia)", after_charge)
    adds_last_fee = is_with and last and last.use == "fee" and re.search(r"\b(?:la|thanh)\b", rest)
    if charge and (is_added or not is_with) and not (goes_on_to_goods or adds_last_fee):
        return "fee"
    if is_with or _SUMMED.search(lead):
        return "total"
    if re.search(rf"\b(?:them|add(?:ing)?){_FILL}", lead) and "@" not in lead:
        return "gap"
    if _PRICING.search(lead) and (reply.clause(start)[0] > (last.start if last else -1) or "@" in lead or lead.strip()):
        return "price"
    if "@" in lead:
        return "other"
    if last and last.use == "fee" and re.search(r"\b(?:la|thanh|con)(?: la| lai)? $", lead) and len(lead.split()) < 3:
        return "total"
    # A list of zones goes on from the first word on shipping.
    earlier = reply.words(max(0, start - 300), start)
    if not reply.chain_before(start) and not _CHARGE.search(earlier):
        return "fee" if _CHARGE.search(asked.plain) and not (asked.mentions or _SUMMED.search(asked.plain)) else "other"
    charge = max(_CHARGE.finditer(earlier), key=re.Match.start, default=None)
    is_listed = charge and not re.search(rf"@|{_TOTAL}|\bgia\b|\bmau nay\b", earlier[charge.end() :])
    return "fee" if is_listed and (not last or last.use in ("fee", "threshold")) else "other"
