"""Completing orders from a carrier's report of its parcels."""

import re
from dataclasses import dataclass
from itertools import groupby

from brain.documents import read_file
from config.errors import Refusal, TooLarge
from config.folding import fold_label
from gateway.modules.sale.forms import Ending
from gateway.modules.sale.orders import CODE
from gateway.modules.sale.results import Moves, Unmoved, move_many
from gateway.services.access import requires
from storage.accounts.users import User
from storage.db.database import Database
from storage.sale import orders

MAX_BYTES = 10 * 2**20
MAX_PARCELS = 10_000
# The patterns read folded text. Of the columns that state a status, the one about delivery is the most exact.
_STATUS_COLUMNS = (
    re.compile(
        r"(?:trang thai|tinh trang|ket qua) (?:giao(?: hang)?|phat|van (?:don|chuyen)|buu gui)"
        r"|(?:delivery|shipment|shipping|tracking|parcel) status"
    ),
    re.compile(r"(?:trang thai|tinh trang)(?: don(?: hang)?)?(?: hien tai)?|(?:order |current )?status"),
)
_REFERENCE_COLUMN = re.compile(r"\b(?:ma|so hieu|van don|code|id|order|tracking|waybill|awb|ref|reference)\b")
# Whole phrases only: "giao không thành công" and "đang hoàn" end nothing.
_ENDINGS: dict[Ending, re.Pattern[str]] = {
    "returned": re.compile(
        r"(?:da )?(?:chuyen hoan|hoan(?: hang| tra)?|tra hang|phat hoan) thanh cong"
        r"|da (?:chuyen hoan|hoan|tra)(?: hang)?|da doi soat cong no tra hang|returned(?: to (?:sender|seller|shop))?"
    ),
    "completed": re.compile(
        r"(?:da )?(?:giao|phat)(?: hang)? thanh cong|da (?:giao|phat)(?: hang)?(?: (?:chua|da) doi soat)?"
        r"|da doi soat|thanh cong|(?:da )?hoan thanh|delivered(?: successfully)?|completed"
    ),
    "cancelled": re.compile(r"(?:don )?(?:da )?huy(?: don(?: hang)?)?|cancell?ed"),
}


@dataclass(frozen=True, slots=True)
class Parcel:
    row: int
    references: list[str]  # in capitals: codes of ours, and whatever may be a tracking number
    status: str  # as written

    @property
    def ending(self) -> Ending | None:
        return next(
            (ending for ending, phrases in _ENDINGS.items() if phrases.fullmatch(fold_label(self.status))), None
        )


async def read_parcels(content: bytes, filename: str) -> tuple[list[Parcel], list[str]]:
    """The parcels, and a sentence for each row that could not be read."""
    if len(content) > MAX_BYTES:
        raise TooLarge(
            f"The file is larger than {MAX_BYTES // 2**20} MB. Export fewer days at a time.", reason="report_too_large"
        )
    reading = await read_file(content, re.sub(r"(?i)\.txt$", ".csv", filename), mime_type="text/csv", chunk_size=10_000)
    rows = [chunk for chunk in reading.chunks if chunk.row]
    if len(rows) > MAX_PARCELS:
        raise TooLarge(
            f"The file has more than {MAX_PARCELS:,} rows. Export fewer days at a time.", reason="report_too_large"
        )
    parcels = []
    for row, pieces in groupby(rows, lambda chunk: chunk.row or 0):
        text = "\n".join(piece.text for piece in pieces)
        cells = [(fold_label(label), value) for label, _, value in (line.partition(": ") for line in text.split("\n"))]
        statuses = [value for column in _STATUS_COLUMNS for label, value in cells if column.fullmatch(label)]
        others = [value.upper().lstrip("'") for label, value in cells if _REFERENCE_COLUMN.search(label)]
        # A code in a note may be that of another order, as in "đổi cho đơn ...".
        references = [*CODE.findall(" ".join(others)), *others]
        if references:
            parcels.append(Parcel(row, list(dict.fromkeys(references)), next(iter(statuses), "")))
    if not any(parcel.status for parcel in parcels):
        raise Refusal(
            "The file needs rows under a header with a column for the order's code or tracking number, such as "
            '"Mã đơn hàng", and one for the status, such as "Trạng thái" or "Status".',
            reason="report_columns",
        )
    return parcels, [note for note in reading.skipped if re.search(r"more cells|never closed|hidden|garbled", note)]


@requires()
async def import_report(db: Database, user: User, content: bytes, filename: str) -> Moves:
    """Safe to repeat. An order moves only where the file leaves no doubt."""
    parcels, faults = await read_parcels(content, filename)
    known: dict[str, set[str]] = {}
    for order in await orders.named(
        db, user.tenant_id, list({name for parcel in parcels for name in parcel.references})
    ):
        for name in (order["code"], order["tracking_number"]):
            known.setdefault(name, set()).add(order["code"])
    skipped = [Unmoved(order="", reason=fault, code="row_unread") for fault in faults]
    by_order: dict[str, list[Parcel]] = {}
    for parcel in parcels:
        codes = {code for name in parcel.references for code in known.get(name, ())}
        if len(codes) == 1:
            by_order.setdefault(codes.pop(), []).append(parcel)
        else:
            reason = f"Row {parcel.row} names {'several' if codes else 'none'} of the shop's orders."
            kind = "row_several_orders" if codes else "row_no_order"
            skipped.append(Unmoved(order=parcel.references[0], reason=reason, code=kind))
    wanted: dict[str, Ending] = {}
    for code, own in by_order.items():
        # A shipment that was cancelled and booked again cancels no order.
        live = [parcel for parcel in own if parcel.ending != "cancelled"] or own
        if len({parcel.ending for parcel in live}) == 1 and (ending := live[0].ending):
            wanted[code] = ending
        else:
            said = ", ".join(f'row {parcel.row} says "{parcel.status}"' for parcel in live[:5])
            skipped.append(Unmoved(order=code, reason=f"It has no clear final status: {said}.", code="no_final_status"))
    moves = await move_many(db, user, wanted)
    moves.skipped += skipped
    return moves
