"""Promises that hold no figure: free shipping, a gift, returns, a way to pay, goods in stock.

A reply makes one only in plain words, in a clause that neither asks nor denies. A source grants one by any mention
that it does not deny. All patterns read folded text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from brain.documents.content import Chunk
from brain.grounding import stock
from brain.grounding.clauses import POLITE, Clause, clauses_of, passage_of, subject_of
from brain.grounding.figures import Figure, figures_in, read_figures
from brain.grounding.policies import REFUND, RETURNS, SHIPPING, WARRANTY
from brain.grounding.totals import naming_words
from brain.text.language import language_of
from config.folding import fold

_FREE = (
    r"(?<!tu van )mien phi|complimentary"
    r"|(?<![\w-])(?<!feel )(?<!you are )(?<!you['’]re )(?<!sugar )(?<!gluten )(?<!oil )(?<!alcohol )"
    r"free(?! (?:to|size|from|time|of (?!charge))\b|-)"
    r"|(?:khong|ko) (?:mat|tinh|ton|thu) (?:them )?(?:phi|tien)|no (?:extra |additional )?(?:cost|charge)"
)
_SHIP = r"(?:ship\w*|giao(?: hang)?|van chuyen|delivery|postage)"
FREE_SHIPPING = (
    rf"free ?ship\w*|(?:{_FREE}|mien)(?: phi| tien| standard)? {_SHIP}|(?<!thong )bao ship(?! sau)"
    rf"|(?:{_SHIP}|deliver)(?: (?:hang|tan noi|tan nha|hoan toan|duoc|la|se|is|will be|it|to you|at"
    rf"|for))*:? (?:{_FREE})"
)
_GIFT = (
    r"tang kem|duoc tang(?! (?:nen|thi|ma)\b)|qua tang kem|throw in"
    r"|(?:shop|tiem|(?<!cho )(?<!anh )em) (?:se |co |xin |gui )?tang(?! (?:gia|size|len|so)\b)"
)
_COD = r"cod|(?:thanh toan|tra tien|tien mat) (?:sau )?khi (?:nhan|giao)|(?:cash|pay) (?:on|upon) delivery"
_INSPECTION = r"dong kiem|(?:kiem(?: tra)?|xem) hang"
_INVOICE = r"hoa don (?:vat|do|gtgt)|xuat (?:duoc )?(?:hoa don|vat)|(?:vat|tax) invoices?"
_INSTALMENTS = r"tra gop|install?ments?"
_LIFETIME = r"tron doi|vinh vien|lifetime|for life"
_GRANTING = (
    r"(?:duoc|co(?: the)?|nhan|ho tro|cho(?: phep)?|se|cu|shop|tiem|can|may|will|ll|offers?|accepts?|gets?|has"
    r"|have|with)"
    r"(?: (?:ship|giao|chinh sach|ap dung|thanh toan|mua|be|a|an|full|cash|pay|in|by|you|your|give|issue))* "
)
_OFFERED = r"(?: \w+)? (?:duoc|thoai mai|(?:is|are) (?:accepted|available|fine|possible))"


def _offer(thing: str) -> str:
    return rf"{_GRANTING}(?:{thing})|(?:{thing}){_OFFERED}"


# For each promise: how a reply makes it, and what in a source or a question speaks of it.
_WORDINGS = {
    "free_shipping": (
        FREE_SHIPPING,
        rf"{FREE_SHIPPING}|{_SHIP}: 0(?![.,]?\d)|{_SHIP} (?:is )?included"
        rf"|(?:gom|includ\w+|(?:shop|tiem) (?:se )?(?:chiu|ho tro|tra)|va chiu toan bo|we (?:pay|cover))"
        rf" (?:\w+ ){{0,3}}{_SHIP}",
    ),
    "lifetime": (rf"(?:{_GRANTING})?(?:(?:{WARRANTY}) (?:{_LIFETIME})|lifetime (?:{WARRANTY}))", _LIFETIME),
    "warranty": (_offer(r"bao hanh|warranty"), WARRANTY),
    "refund": (_offer(r"hoan (?:lai |du )?tien|refund(?:ed|s)?(?! request)|money back"), REFUND),
    "returns": (
        _offer(
            r"doi[ /-]*tra|doi hang|tra (?:lai )?hang|return(?:ed|s)?(?! (?:your call|to|with|soon|shortly)\b)"
            r"|exchanged?s?"
        ),
        RETURNS,
    ),
    "cod": (
        _offer(_COD),
        rf"{_COD}|thu ho|shipper|tien mat|cash|(?:nhan|xem|kiem tra) hang (?:\w+ ){{1,3}}(?:thanh toan|tra tien)",
    ),
    "instalments": (_offer(_INSTALMENTS), rf"{_INSTALMENTS}|tra cham|tra sau|pay later|monthly"),
    "inspection": (rf"(?:duoc|cho) (?:{_INSPECTION})", rf"{_INSPECTION}|(?:mo|duoc) (?:\w+ )?(?:kiem|xem)|inspect\w*"),
    "invoice": (_offer(_INVOICE), r"hoa don|invoices?"),
    "discount": (
        r"dang (?:duoc |co )?(?:chuong trinh )?(?:giam gia|sale|khuyen mai|uu dai)|(?:giam|bot) gia cho|(?:is"
        r"|are) on sale"
        r"|(?:give|offer) you a discount",
        r"giam|bot|sale|khuyen mai|km|uu dai|chiet khau|voucher|coupon|discount\w*|off|promo\w*|gia (?:goc|cu|niem yet)"
        r"|regular price|compare at|mua \d+ tang",
    ),
    "stock": (None, rf"{stock.IN_STOCK}|co san(?! pham)"),
    "free": (
        rf"{_GIFT}|{_FREE}",
        rf"{_FREE}|tang|qua(?= kem)|kem(?= theo)|di kem|gom|gifts?|includ\w+|comes? with|0 ?d",
    ),
}
_MADE = re.compile("|".join(rf"\b(?P<{name}>{made})\b" for name, (made, _) in _WORDINGS.items() if made))
_MENTIONS = {name: re.compile(rf"\b(?:{mention})\b") for name, (_, mention) in _WORDINGS.items()}
# Most replies have none of these, and so cost one search.
_MAY_PROMISE = re.compile(
    r"mien|free|compliment|phi\b|tien\b|charge|cost|bao (?:ship|hanh)|tang|throw|warrant|guarant|refund|money|doi|tra\b"
    r"|return|exchang|cod\b|khi (?:nhan|giao)|on deliv|instal|kiem|xem|vat\b|hoa don|invoice|giam|bot|sale"
    r"|khuyen|uu dai"
    r"|discount|con\b|san\b|stock|left|availab"
)
_YES = re.compile(rf"\W*(?:da\W+)?(?:co|duoc|yes|sure|of course)(?: {POLITE})*\W*")
_ONLY_POLITE = re.compile(rf"(?:\W*\b{POLITE}\b)*\W*")
_SHORT_QUESTION = 80
_ASKED_FOR = re.compile(
    rf"\b(?:(?P<free_shipping>{FREE_SHIPPING})|(?P<refund>hoan tien|refund)|(?P<returns>doi tra|returns?)"
    rf"|(?P<warranty>bao hanh|warranty)|(?P<cod>{_COD})|(?P<instalments>{_INSTALMENTS}))\b"
)
_AGREEING = re.compile(r"\b(?:co|duoc|vang|neu|ok|yes|sure|of course|if)\b")
_ABOUT_SHIPPING = re.compile(rf"\b(?:{SHIPPING})\b")
_ABOUT_RETURNS = re.compile(rf"\b(?:{RETURNS}|{WARRANTY}|loi|nham|faulty|damaged|wrong)\b")
_ABOUT_PAYING = re.compile(r"\b(?:cod|tien mat|chuyen khoan|momo|cash|transfer)\b")  # "COD, không mất thêm phí"
_OF_AN_ORDER = re.compile(
    r"\b(?:don (?:hang )?(?:tu|tren|\d\w*|nay|cua)|orders? (?:from|over|above|of)|noi thanh|quan \d+|\d* ?km|ban kinh"
    r"|(?:di|cac|ngoai) tinh|toan quoc|spend)\b"
)
_CONDITION = re.compile(
    r"\b(?:tuy|neu|khi|du|dat muc|(?:mua|lay|chon) them|dieu kien|(?:tu|tren|over|from) \W?\d\w*|if|when"
    r"|depend\w*|qualif\w+)\b"
)
_NO_THING = naming_words(
    "mien phi free charge complimentary tang kem duoc se xin gui tiem ben mua hoan toan khong mat tinh tien"
    " them nhe nha"
    " luon mot khach dang vang roi deu cung nua thi voi khi tai yes it s you your we ll will get with comes also our to"
    " no extra throw in that this all completely totally"
)


@dataclass(frozen=True, slots=True)
class Promise:
    name: str
    written: str
    sentence: str
    things: frozenset[str] = frozenset()  # the words for what is given


@dataclass(frozen=True, slots=True)
class GrantedTerm:
    name: str
    sentence: str
    minimum: Decimal = Decimal(0)  # the order value from which it holds
    is_for_returns: bool = False  # the shop pays the shipping only on goods that come back


def unsupported_promises(
    reply: str, question: str, chunks: list[Chunk], shop_words: list[str], order_value: Callable[[], Decimal]
) -> list[str]:
    """The reply's promises that no source supports, as written.

    `order_value` gives the most that the order under discussion may come to."""
    folded = fold(reply)
    if not (_MAY_PROMISE.search(folded) or _YES.match(folded)):
        return []
    return _PromiseChecker(folded, question, chunks, shop_words, order_value).unsupported_claims(
        list(clauses_of(reply))
    )


@dataclass
class _PromiseChecker:
    reply: str  # folded
    question: str
    chunks: list[Chunk]
    shop_words: list[str]
    order_value: Callable[[], Decimal]

    def unsupported_claims(self, clauses: list[Clause]) -> list[str]:
        made = [*_promises_in(clauses, self._exchange), *self._agreed_to(clauses)]
        unsupported_claims = [promise.written for promise in dict.fromkeys(made) if not self._is_granted(promise)]
        if stock.CLAIM.search(self.reply):
            unsupported_claims += stock.unsupported_stock(
                clauses, self.question, self.chunks, lambda: bool(self._grants("stock"))
            )
        return unsupported_claims

    @cached_property
    def _exchange(self) -> str:
        return f"{self.reply} {fold(self.question)}"

    def _agreed_to(self, clauses: list[Clause]) -> list[Promise]:
        """A bare yes promises what a short question asked for, unless the reply goes on to speak of that."""
        if len(self.question) > _SHORT_QUESTION or not clauses or not _YES.fullmatch(clauses[0].text):
            return []
        asked = [clause for clause in clauses_of(self.question) if not _ONLY_POLITE.fullmatch(clause.text)]
        found = _ASKED_FOR.search(asked[0].text) if len(asked) == 1 else None
        if not found or _MENTIONS[str(found.lastgroup)].search(self.reply):
            return []
        return [Promise(str(found.lastgroup), asked[0].written[found.start() : found.end()], self.reply)]

    def _grants(self, name: str) -> list[GrantedTerm]:
        texts = [*map(passage_of, self.chunks), *self.shop_words]
        return [grant for text in texts for grant in _grants_in(text) if grant.name == name]

    def _is_granted(self, promise: Promise) -> bool:
        grants = self._grants(promise.name)
        if promise.name == "free":
            with_shipping = (_things(grant.sentence) for grant in self._grants("free_shipping"))  # "… và lắp đặt"
            return any(_may_be_same(promise, grant) for grant in grants) or any(
                map(promise.things.intersection, with_shipping)
            )
        if promise.name != "free_shipping":
            return bool(grants)
        if not _speaks_of(_ABOUT_RETURNS, self._exchange):
            grants = [grant for grant in grants if not grant.is_for_returns]
        if not grants:
            return False
        minimum = min(grant.minimum for grant in grants)
        return not minimum or bool(_CONDITION.search(promise.sentence)) or self._largest_amount >= minimum

    @cached_property
    def _largest_amount(self) -> Decimal:
        quoted = (figure.values[0] for figure in read_figures(self.reply) if figure.kind in ("money", "bare"))
        return max([*quoted, self.order_value()])


def _promises_in(clauses: list[Clause], exchange: str) -> Iterator[Promise]:
    for clause in clauses:
        for found in _MADE.finditer(clause.text):
            if clause.affirms(*found.span()):
                name, written = str(found.lastgroup), clause.written[found.start() : found.end()]
                is_gift = re.fullmatch(_GIFT, found[0])
                if name == "free" and not is_gift and _is_of_shipping(clause, exchange):
                    name = "free_shipping"
                given = clause.text[found.end() :] if is_gift else clause.text
                yield Promise(name, written, clause.sentence, _things(given))


def _is_of_shipping(clause: Clause, context: str) -> bool:
    """Whether a "free" that names no other thing is said of delivery."""
    names_nothing = not _things(clause.text) or _OF_AN_ORDER.search(clause.text)
    return bool(names_nothing) and not _ABOUT_PAYING.search(clause.sentence) and _speaks_of(_ABOUT_SHIPPING, context)


@lru_cache(maxsize=8)
def _speaks_of(subject: re.Pattern[str], text: str) -> bool:
    """Each clause of a text may ask."""
    return bool(subject.search(text))


def _things(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:6] for word in naming_words(text) - _NO_THING)


def _may_be_same(promise: Promise, grant: GrantedTerm) -> bool:
    if not promise.things or not promise.things.isdisjoint(_things(grant.sentence)):
        return True
    return (language_of(promise.sentence) == "en") != (language_of(grant.sentence) == "en")  # no words to compare


@lru_cache(maxsize=4096)
def _grants_in(text: str) -> list[GrantedTerm]:
    subject, body = subject_of(text)
    passage, heading, clauses = fold(text), fold(subject), list(clauses_of(body))
    grants: list[GrantedTerm] = []
    denied = set()
    follows_denial = False
    for clause in clauses:
        # "Không nhận đổi trả, hoàn tiền" denies both.
        follows_denial &= len(clause.text.split()) <= 3 and not clause.sentence.startswith(clause.text)
        for name, mention in _MENTIONS.items():
            for found in mention.finditer(clause.text):
                if follows_denial or clause.denies(*found.span()):
                    denied.add(name)
                    follows_denial = True
                elif not clause.is_question:
                    grants += _granted_by(name, found[0], clause, heading, passage)
    if clauses and clauses[0].affirms(0, 0) and ("?" not in subject or _AGREEING.search(clauses[0].text)):
        # The heading or question names it, and the answer goes along.
        settled = denied | {grant.name for grant in grants}
        named = (name for name, mention in _MENTIONS.items() if name not in settled and mention.search(heading))
        grants += [GrantedTerm(name, passage, _minimum(figures_in(text))) for name in named]
    granted = {grant.name for grant in grants}
    # What the shop promises in so many words, a reply may repeat; but its text may take back a heading's "Freeship".
    in_heading = (one for one in _promises_in(list(clauses_of(subject)), passage) if one.name not in denied)
    own = [one for one in (*in_heading, *_promises_in(clauses, passage)) if one.name not in granted]
    return grants + [GrantedTerm(one.name, one.sentence, _minimum(figures_in(text))) for one in own]


def _granted_by(name: str, words: str, clause: Clause, heading: str, passage: str) -> Iterator[GrantedTerm]:
    if name != "free_shipping" and not (name == "free" and re.search(FREE_SHIPPING, clause.text)):
        yield GrantedTerm(name, f"{heading} {clause.sentence}")
    is_free_of_charge = name == "free" and re.fullmatch(rf"{_FREE}|0 ?d", words)
    is_of_shipping = _ABOUT_SHIPPING.search(clause.text) or _is_of_shipping(clause, passage)
    if name == "free_shipping" or (is_free_of_charge and is_of_shipping):
        # In "miễn phí ship, cho đơn từ 500k" the condition has a clause of its own.
        scope = clause.text if _things(re.sub(FREE_SHIPPING, "", clause.text)) else clause.sentence
        is_for_returns = bool(_ABOUT_RETURNS.search(clause.sentence)) and not re.search(FREE_SHIPPING, clause.text)
        yield GrantedTerm("free_shipping", clause.sentence, _minimum(read_figures(scope)), is_for_returns)


def _minimum(figures: list[Figure]) -> Decimal:
    return min((figure.value for figure in figures if figure.role == "threshold"), default=Decimal(0))
