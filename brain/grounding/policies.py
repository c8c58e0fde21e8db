"""Which policy a duration or a fee is given for: the 7 days of returns do not support a 7-day warranty.

A reply is held only to what its own clause says. A source is read generously, so that doubt lets the reply pass.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from brain.grounding.clauses import CLAUSE_END, POLITE, subject_of
from brain.grounding.figures import Figure, figures_in
from config.folding import fold

WARRANTY = r"bao hanh|bh|warrant\w+|guarantee[ds]?"
RETURNS = (
    r"doi[ /-]*tra|doi (?:hang|size|sz|mau|moi|co|san pham|sp|lai|trong|duoc|cho|ngay)|(?:duoc|cho|nhan|ho tro"
    r"|shop) doi|1 doi 1"
    r"|(?<!kiem )tra (?:hang|lai)|hoan (?:tra|hang)|return(?:s|ed|able)?|exchang\w+|swap\w*|replac\w+"
    r"|send (?:\w+ ){1,2}back"
)
REFUND = (
    r"hoan (?:\w+ ){0,2}(?:tien|phi|coc)|hoan (?:lai|100)|(?:duoc|se) hoan(?! toan)|(?:tra|nhan) lai tien"
    r"|refund\w*|money.back"
)
SHIPPING = r"(?:free)?ship\w*|giao(?! dich| kem)|van chuyen|cuoc|deliver\w*|postage"
_CUES = {
    "warranty": WARRANTY,
    "returns": RETURNS,
    "refund": REFUND,
    "delivery": rf"{SHIPPING}|nhan (?:duoc )?hang|nhan duoc|hoa toc|arriv\w+|dispatch\w*",
    "deposit": r"coc|(?:tra|thanh toan|chuyen(?: khoan)?|ck|ung) truoc|deposit|upfront|in advance|prepa\w+",
    "keeping": r"han (?:su )?dung|hsd|bao quan|mo nap|tu (?:mat|lanh)|shelf life|expir\w+|fridge",
    "holding": r"giu (?:hang|cho|don)|hold|reserve",
    "instalments": r"tra gop|install?ments?",
    "fitting": r"lap dat|lap rap|installation|assembly",
}
_CUE = re.compile("|".join(rf"\b(?P<{policy}>{cues})\b" for policy, cues in _CUES.items()))
# When a period starts is not what it is for.
_STARTING = re.compile(
    r"\b(?:tu (?:khi|luc|ngay)|ke tu|sau khi|truoc khi|khi|of|from|after|before|upon|on)"
    r" (?:\w+ ){0,2}?(?:nhan (?:duoc |lai )?hang|nhan duoc|giao|deliver\w*|arriv\w+)"
)
_PART_END = re.compile(rf"{CLAUSE_END.pattern}| (?:va|and|con(?! nguyen)) ")
_HELD_TO = frozenset({"warranty", "returns", "refund", "delivery"})
_UNNAMED = "unnamed"
_CHARGED = re.compile(
    r"(?:(?P<delivery>(?:phi|cuoc|tien) (?:ship|giao|van chuyen)(?: hang)?|(?:shipping|delivery)(?: fee| cost"
    r"| charge)?)"
    r"|(?P<deposit>\bcoc(?: truoc)?|deposit))(?: (?:la|chi|is|of|costs?|only|just))*:? $"
)
_INCLUDING = re.compile(r"\b(?:ca|gom|cong|them|tong|voi|va|kem|tinh|tru|mien|with|includ\w+|plus|and|total|free)\b")
_BARE_LEAD = re.compile(rf"\W*(?:(?:{POLITE}|trong|vong|khoang|tam|duoc|la|it|s|is|about|within)\W+)*")


def policies_in(folded: str) -> frozenset[str]:
    return frozenset(str(cue.lastgroup) for cue in _CUE.finditer(_STARTING.sub("", folded)))


def _of_clause(figure: Figure) -> frozenset[str]:
    return policies_in(f"{_PART_END.split(figure.lead)[-1]}¤{_PART_END.split(figure.tail)[0]}")


def claimed_for(figure: Figure, reply: str, question: str) -> frozenset[str]:
    """The policies that a reply's figure may be meant for. Empty where that is not plain."""
    if figure.kind in ("money", "bare"):
        charged = _CHARGED.search(figure.lead)
        is_alone = charged and not _INCLUDING.search(CLAUSE_END.split(figure.lead)[-1])
        return frozenset([str(charged.lastgroup)] if charged and is_alone else [])
    policies = _of_clause(figure)
    if not policies and _BARE_LEAD.fullmatch(figure.lead) and len(reply) < 30:  # "Dạ 7 ngày ạ"
        policies = policies_in(fold(question))
    return policies if policies <= _HELD_TO else frozenset()


def is_stated_for(policies: frozenset[str], figure: Figure, passages: Iterable[str], remarks: list[str]) -> bool:
    """`remarks` come from a talk, where a figure with no subject may answer any question."""
    is_amount = figure.kind in ("money", "bare")
    policies |= {"returns"} if "refund" in policies else set()  # "hoàn tiền trong 7 ngày" may be the time to ask for it
    in_remarks = policies | {_UNNAMED}
    in_passages = in_remarks if "delivery" in policies else policies  # "Nội thành 1 ngày"
    for texts, wanted in ((passages, in_passages), (remarks, in_remarks)):
        for text in texts:
            for known, subjects in _subjects(text):
                is_same = (known.kind in ("money", "bare")) == is_amount and not set(known.values).isdisjoint(
                    figure.values
                )
                if is_same and wanted & subjects:
                    return True
    return False


@lru_cache(maxsize=4096)
def _subjects(text: str) -> list[tuple[Figure, frozenset[str]]]:
    """Each figure is for what its clause names; failing that, for anything in its passage."""
    kinds = ("money", "bare", "duration", "hour", "clock")
    own = [(figure, _of_clause(figure)) for figure in figures_in(text) if figure.kind in kinds]
    if not own:
        return []
    # Under "Bảo hành", "đổi mới trong 30 ngày" is the warranty, unless the warranty has a figure of its own.
    heading, anything = policies_in(fold(subject_of(text)[0])), policies_in(fold(text))
    unclaimed = heading.difference(*(named for _, named in own))

    def subjects(figure: Figure, named: frozenset[str]) -> frozenset[str]:
        if named:
            return named | unclaimed
        return anything if heading or policies_in(f"{figure.lead}¤{figure.tail}") else anything | {_UNNAMED}

    return [(figure, subjects(figure, named)) for figure, named in own if figure.role != "threshold"]
