"""Mail to staff, through the operator's own server."""

from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

from config.settings import Settings, is_loopback


async def send_mail(settings: Settings, to: str, subject: str, text: str) -> None:
    """`smtps://` is TLS from the start; `smtp://` must offer STARTTLS, unless it is on loopback."""
    import aiosmtplib

    server = urlsplit(settings.smtp_url.get_secret_value() if settings.smtp_url else "")
    username = unquote(server.username or "")
    mail = EmailMessage()
    mail["From"] = settings.mail_from or (username if "@" in username else f"scapbot@{server.hostname}")
    mail["To"], mail["Subject"], mail["Date"] = to, " ".join(subject.split()), formatdate()
    mail["Message-ID"], mail["Auto-Submitted"] = make_msgid(domain="scapbot.invalid"), "auto-generated"
    mail.set_content(text)
    await aiosmtplib.send(
        mail,
        recipients=[to],
        hostname=server.hostname,
        port=server.port,
        username=username or None,
        password=unquote(server.password or "") or None,
        use_tls=server.scheme == "smtps",
        start_tls=server.scheme != "smtps" and not is_loopback(server.hostname or ""),
        timeout=30,
    )
