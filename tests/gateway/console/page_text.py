"""A console page as text, with no browser."""

import html
import re

from gateway.web.routing import COOKIE


async def page_text(shop, path, language="vi"):
    async with shop.http.get(shop.url + path, cookies={COOKIE: shop.token, "language": language}) as answer:
        assert answer.status == 200, path
        page = await answer.text()
    return " ".join(html.unescape(re.sub(r"(?s)<script.*?</script>|<[^>]*>", " ", page)).split())
