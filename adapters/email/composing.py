"""A reply that reads like a letter, and stays in its thread."""

import re
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate

from adapters.contract import Account
from adapters.email.account import EmailCredentials, EmailOptions
from adapters.email.parsing import OWN_HEADER, REPLY_PREFIX
from adapters.outgoing import Outgoing
from config.texts import translate

# At the usual 78, a long Message-ID is folded into encoded words, and the thread breaks.
_POLICY = policy.SMTP.clone(max_line_length=998, cte_type="7bit")
_GREETS = re.compile(r"(dạ,? )?((em|shop|mình) )?(xin |kính )?chào\b|kính gửi\b|(hi|hello|dear)\b", re.I)
_ENGLISH = re.compile(r"\b(the|you|your|we|our|is|are|and|for|yes|thanks)\b", re.I)
_NAME = re.compile(r"[^\W\d_]+([ '-][^\W\d_]+){0,5}")


async def compose(account: Account[EmailCredentials, EmailOptions], message: Outgoing, message_id: str) -> bytes:
    address, context = account.credentials.own_address, message.chat.context
    shop = " ".join((account.options.sender_name or account.name).split())
    subject = context.get("subject", "")
    prefix = REPLY_PREFIX.match(subject)
    mail = EmailMessage(_POLICY.clone(utf8=not (address + message.chat.customer_id).isascii()))
    mail["From"] = _mailbox(address, shop)
    mail["To"] = _mailbox(message.chat.customer_id)
    mail["Subject"] = _literal(f"Re: {subject[prefix.end() if prefix else 0 :][:200] or shop}")
    mail["Date"], mail["Message-ID"], mail[OWN_HEADER] = formatdate(usegmt=True), message_id, message.id.hex
    if parent := context.get("parent"):
        mail["In-Reply-To"] = _literal(parent)
        mail["References"] = _literal(" ".join([*context.get("ancestors", ()), parent]))
    if not message.by_staff:
        mail["Auto-Submitted"], mail["X-Auto-Response-Suppress"] = "auto-replied", "All"
    mail.set_content(_letter(account, message.text, context.get("name", ""), shop), cte="base64")
    if file := message.attachment:
        kind, _, subtype = file.mime_type.partition("/")
        mail.add_attachment(await file.read(), maintype=kind, subtype=subtype, filename=" ".join(file.filename.split()))
    return mail.as_bytes()


def _mailbox(address: str, name: str = "") -> Address:
    username, _, domain = address.rpartition("@")
    return Address(_literal(name), username, domain)


def _literal(text: str) -> str:
    """The library would decode an encoded word in what it is given, line breaks and all."""
    return text.replace("=?", "= ?")


def _letter(account: Account[EmailCredentials, EmailOptions], text: str, name: str, shop: str) -> str:
    language, options = _language_of(text, account.language), account.options
    # The sender chose the name, so only what looks like one is repeated in the shop's voice.
    name = name if len(name) <= 40 and _NAME.fullmatch(name) else translate("adapters.email.nameless", language)
    greeting = translate("adapters.email.greeting", language, name=name)
    if options.greeting is not None:
        greeting = options.greeting.replace("{name}", name)
    signature = (
        translate("adapters.email.signature", language, shop=shop) if options.signature is None else options.signature
    )
    return "\n\n".join(filter(None, ("" if _GREETS.match(text) else greeting, text, signature)))


def _language_of(text: str, usual: str) -> str:
    """The assistant answers in the customer's language, and the frame should match."""
    accented = sum(word.isalpha() and not word.isascii() for word in re.findall(r"\w+", text)) / 2
    english = len(_ENGLISH.findall(text))
    return "en" if english > accented else "vi" if accented >= 1 else usual
