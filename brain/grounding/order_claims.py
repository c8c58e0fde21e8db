"""Holds what a reply says of the customer's payment, order and parcel against the shop's records."""

import re
from collections.abc import Iterator
from functools import lru_cache

from brain.grounding.facts import Claim, Facts
from brain.grounding.reading import ReadText

_MONEY = r"tien|khoan|thanh toan|ck|coc|giao dich|momo|zalopay|ngan hang"
_CARRIER = r"(?<!phi )van chuyen|dvvc|shipper|buu (?:ta|cuc|dien)|ghn|ghtk|viettel|j&t|nha xe|tai xe"
_PARCEL = r"don|hang|kien|@+"
_DONE = r"(?:da|vua)(?: duoc)?"
_FEW = r"(?: \S+){0,12}?"
_IS = r"(?:has(?: \w+)? been|have been|is|was|['’]s(?: been)?)(?: (?:now|already|just|successfully|currently))?"
# A clause claims a state if it has its subject, its verb and a mark of the past, in any order.
_PAST = re.compile(
    r"\b(?:da|vua(?! (?:du|khit|tron|y))|(?:roi|xong)(?! (?:moi|thi|se|la|roi moi))|thanh cong"
    r"|tu (?:hom|sang|chieu|toi|trua)|hom (?:qua|kia)"
    r"|(?:sang|chieu|toi) qua)\b"
)
_SUBJECTS_AND_VERBS = {
    "paid": (
        _MONEY,
        r"(?<!xac )(?<!ghi )nhan(?! (?:hang|vien|don|tin|lai|thong|anh|bill))|thay(?! (?:vi|doi|the))|BAO co|khop"
        r"|ting ting"
        rf"|(?:xac|ghi) nhan(?= (?:\w+ )?(?:{_MONEY}))"
        r"|(?:ve|vao|toi|den|noi)(?= (?:(?:\w+ ){0,3}roi|du|tai khoan|tk|vi|shop)\b|\W*$)",
    ),
    "refunded": (_MONEY + "|§+", r"hoan(?! (?:toan|tat|thanh))|chuyen (?:tra|lai)"),
    "sent": (
        f"{_PARCEL}|{_CARRIER}",
        r"(?<!mien )(?<!phi )(?<!free )(?<!gom )(?<!ca )(?<!tien )(?<!tinh )(?<!bao )"
        r"(?:gui|ship|giao|ban giao|xuat kho|roi kho|len (?:xe|duong))"
        r"(?! (?:anh|hinh|link|thong|gia|yeu|tin|ma|so|lai|kem|dich|mien|§))|(?<=shipper )lay|di(?= roi| tu)",
    ),
    "cancelled": (r"\w+", r"huy"),
    "placed": (
        r"(?<!ma )(?<!hoa )don|dat hang",
        r"len|chot|tao|dat(?! (?:muc|moc|§|du))|(?:xac|ghi|tiep) nhan|nhan(?= don)",
    ),
}
_TOGETHER = {
    state: (re.compile(rf"(?<!\w)(?:{subject})(?!\w)"), re.compile(rf"(?<!\w)(?:{verb})(?!\w)"))
    for state, (subject, verb) in _SUBJECTS_AND_VERBS.items()
}
_STATES = {
    "paid": rf"(?:{_DONE} (?:nhan|thay)|(?:shop|em|tiem) nhan duoc|nhan (?:duoc )?du|BAO co)(?: (?:duoc|du|so))* §+"
    r"|nhan (?:duoc )?du tien|(?:thay|co|da|vua) BAO co(?= roi| a\b| khoan| tu\b|\W*$|,)"
    rf"|(?:{_MONEY}){_FEW} (?:thanh cong|{_DONE} (?:ve|vao|toi|den|xac nhan|ghi nhan))|§+{_FEW} {_DONE} (?:ve|vao)"
    rf"|(?:{_PARCEL}){_FEW} {_DONE} thanh toan|{_DONE} thanh toan (?:xong|du|day du)"
    r"|(?:received|got|confirmed|have)(?: \w+)? (?:your|the) (?:\S+ )?(?:payment|money|transfer|deposit)|received §+"
    rf"|(?:payment|money|transfer|deposit){_FEW} "
    rf"(?:(?:{_IS} )?(?:received|confirmed|successful)|(?:has )?(?:arrived|(?:came|come|gone|went) through))"
    rf"|order{_FEW} {_IS} (?:fully )?paid",
    "refunded": rf"refund {_IS} (?:sent|issued|processed)",
    "delivered": rf"{_DONE} (?:giao|phat)(?: hang)? (?:thanh cong|xong|(?:toi|den|tan) (?:noi|tay|nha|chi|anh|ban))"
    r"|giao(?: hang)? thanh cong"
    rf"|don{_FEW} {_DONE} (?:hoan thanh|hoan tat|giao(?= (?:roi|a|hom|ngay|luc)\b|\W*$))|{_IS} (?:delivered|completed)",
    "sent": rf"{_DONE} (?:(?:gui|chuyen) di|(?:toi|den|ve) (?:kho|buu cuc))|(?:{_CARRIER}){_FEW} {_DONE} (?:lay|nhan)"
    rf"|(?:{_IS}|has|have|['’]ve|we)(?: already| just)? (?:shipped|dispatched|sent out|handed (?:over )?to|picked up)",
    "moving": rf"(?:{_CARRIER})(?: \S+){{0,4}} dang(?! (?:la|co|ap|dung))"
    r"|dang(?: duoc)? (?:tren duong|van chuyen|di giao|trung chuyen|giao(?! dich| dong))"
    r"|tren duong (?:giao|toi|den|van chuyen|ve)"
    r"|dang (?:o|tai|nam o) (?:kho (?!shop|ben|cua)|buu cuc|tram)\w*"
    r"|(?:don|hang)(?: \S+){0,4} (?:sap|dang) (?:toi|den)|on (?:its|the|their) way|in transit"
    r"|out for delivery|with the (?:courier|carrier)",
    "cancelled": rf"(?:{_IS}|['’]ve|have) cancell?ed",
    "placed": rf"don{_FEW} (?:dang|da)(?: duoc)? (?:dong goi|chuan bi|xu ly|soan)"
    rf"|order{_FEW} {_IS} (?:placed|confirmed|created|being (?:packed|prepared|processed))|order (?:placed|confirmed)"
    r"|(?:placed|confirmed|created) (?:your|the) order",
}
_STATE = {state: re.compile(rf"(?<!\w)(?:{pattern})(?!\w)") for state, pattern in _STATES.items()}
# After such a question, a short "rồi ạ" says that it is so.
_ASKED = {
    "paid": re.compile(
        r"\b(?:ck|chuyen (?:khoan|tien)|nhan (?:duoc )?tien|thanh toan (?:roi|xong)|momo|paid|transfer\w*|payment)\b"
    ),
    "sent": re.compile(r"\b(?:gui|ship|giao|di)(?: hang| don)?(?: \w+){0,2} chua\b|\bshipped\b"),
    "placed": re.compile(r"\b(?:len|dat|chot|tao)(?: \w+){0,4} chua\b"),
}
_ANSWERED = re.compile(
    r"(?:^\W*(?:DA\W+)?(?:roi|yes(?=,? (?:we|it|i) (?:have|has|did|got)))"
    r"|\b(?:da|vua) (?:nhan|thay)(?: duoc| du)?(?: roi)?"
    r"|\b(?<!mien )(?<!free )(?<!phi )(?:nhan|thay|gui|ship|vao|ve|xong)(?: duoc| du)? roi|\b(?:received|got) it"
    r"|^\W*received)"
    r"(?=(?: (?:a|nhe|nha|chi|anh|ban|do))*\s*(?:[^\w\s]|$)| (?:we|it|i) )"
)
_LISTED = {  # as a record puts it
    "placed": re.compile(r"\d\W+(?:da tao|created)\b"),
    "moving": re.compile(r"\b(?:ma van don|tracking number)(?: la| is|:) \S"),
    "delivered": re.compile(r"\d\W+(?:hoan thanh|completed)\b"),
    "cancelled": re.compile(r"\d\W+(?:da huy|cancelled)\b"),
}
_IMPLIED = {"placed": ("sent", "moving", "delivered"), "sent": ("moving", "delivered"), "moving": ("sent",)}
_REASONS = {
    "paid": "No record shows that the shop has received this payment; say that staff will check.",
    "refunded": "No record shows a refund.",
    "delivered": "No record shows that the order was delivered.",
    "sent": "No record shows that the order was sent.",
    "moving": "No record shows that the order is on its way.",
    "cancelled": "No record shows that the order was cancelled.",
    "placed": "This order has not been placed.",
}
_PENDING = re.compile(r"\b(?:chua|khong|se|khi|neu|not|will|once|if|when)\b|n['’]t")
_LATER = re.compile(r"\b(?:se|sau khi|ngay khi|de|cho (?:em|shop)|doi|DOI|will|['’]ll)\b(?: \S+){0,4} $")
_THEN = re.compile(r"(?: \S+){0,3} (?:thi|la|se|shop se|em se|(?:em|shop) (?:se )?(?:BAO|gui|giao))\b")
_CANCELLING = re.compile(r"\b(?:huy|cancel\w*)\b")
_RESTOCKING = re.compile(r"\b(?:hang moi|lo moi|dot moi|nhap|ve kho|ve them|restock\w*)\b")
_CODE = re.compile(
    r"\b(?:ma (?:van )?don(?: hang)?|don(?: hang)?|order|tracking(?: number| code)?)(?: \w+){0,3}?:? #?"
    r"(?P<code>[a-z]{1,8}-?\d{4,}\w*)"
)
_TRACKING = re.compile(r"\b(?:van don|tracking)\b")
_LONG_CODE = re.compile(r"\b(?=\w{8})(?P<code>[a-z]{1,8}-?(?:[a-z]*\d){4}\w*)")


def _worded(said: ReadText) -> Iterator[tuple[str, re.Match[str]]]:
    for start, end in said.clauses:
        is_past = _PAST.search(said.plain, start, end)
        for state, pattern in _STATE.items():
            yield from ((state, found) for found in pattern.finditer(said.plain, start, end))
        for state, (subject, verb) in _TOGETHER.items() if is_past else ():
            if subject.search(said.plain, start, end):
                yield from ((state, found) for found in verb.finditer(said.plain, start, end))


def _states(said: ReadText) -> Iterator[tuple[str, int, int]]:
    for state, found in _worded(said):
        before, after = said.before(found.start()), said.after(found.end())
        is_later = _LATER.search(before) or _PENDING.search(found[0])
        is_supposed = _THEN.match(after) and not re.search(r"\b(?:da|vua|dang)\b", before[-12:] + found[0])
        is_general = re.match(r" (?:thi|se|khong the|within|in \d)\b", after)
        is_restocking = state in ("sent", "moving") and _RESTOCKING.search(before + after)
        if said.affirms(*found.span()) and not (is_later or is_supposed or is_general or is_restocking):
            start, end = said.clause(found.start())
            yield state, start, end


@lru_cache(maxsize=1024)
def _stated_in(text: str) -> frozenset[str]:
    said = ReadText(text, None)
    listed = {state for state, words in _LISTED.items() if words.search(said.plain)}
    listed -= {"moving"} if listed & {"delivered", "cancelled"} else set()
    return frozenset(listed.union(state for state, _, _ in _states(said)))


def _codes_in(reply: ReadText) -> Iterator[re.Match[str]]:
    """Also the second of "mã vận đơn của đơn DH2180 là GHN48217953"."""
    named = list(_CODE.finditer(reply.folded))
    yield from named
    if named or _TRACKING.search(reply.folded):
        taken = {found.span("code") for found in named}
        yield from (found for found in _LONG_CODE.finditer(reply.folded) if found.span() not in taken)


def _recorded(facts: Facts, reply: ReadText) -> set[str]:
    records = [part for text in facts.records for part in text.lower().split("\n\n")]
    codes = [found["code"] for found in _CODE.finditer(reply.folded)]
    named = [text for text in records if any(code in text for code in codes)]
    states = {state for text in named or records for state in _stated_in(text)}
    states |= {state for state, stronger in _IMPLIED.items() if states.intersection(stronger)}
    order = facts.last_order
    if order and (not named or order.code.lower() in reply.text):
        is_named = order.code.lower() in reply.text
        is_asked = re.search(r"\b(?:don|order|hang)\b", facts.asked.plain) and not facts.asked.mentions
        if order.status == "created":
            states |= {"placed", *(("sent", "moving") if order.tracking_number else ())}
        elif order.status == "cancelled":
            states.add("cancelled")
        elif order.status == "completed":
            states |= {"sent", "delivered", *(["placed"] if is_named or is_asked else ())}
    return states - {"placed"} if facts.is_ordering and not codes else states


def unsupported_order_claims(facts: Facts, reply: ReadText) -> Iterator[Claim]:
    claimed = list(_states(reply))
    asked = next((state for state, words in _ASKED.items() if words.search(facts.asked.plain)), None)
    if asked and not claimed and (found := _ANSWERED.search(reply.plain)) and reply.affirms(*found.span()):
        claimed.append((asked, *found.span()))
    for state, start, end in claimed:
        if state not in _recorded(facts, reply):
            yield Claim(reply.text[start:end].strip(" ,.!?\n"), _REASONS[state])
    order = facts.last_order
    if (
        order
        and order.status == "cancelled"
        and order.code.lower() in reply.text
        and not _CANCELLING.search(reply.plain)
    ):
        yield Claim(order.code, f"Order {order.code} is cancelled; say so.")
    for found in _codes_in(reply):
        said = [message.text for message in facts.messages if message.role != "assistant"]
        known = [
            *facts.shop_words,
            *facts.passages,
            *said,
            *((order.code, order.tracking_number or "") if order else ()),
        ]
        is_known = (
            any(found["code"] in text.lower() for text in known) or "@" in reply.plain[slice(*found.span("code"))]
        )
        is_promotion = facts.selling and any(one.code == found["code"].upper() for one in facts.selling.promotions)
        if not (is_known or is_promotion):
            yield Claim(found["code"].upper(), f"No record has the number {found['code'].upper()}.")
