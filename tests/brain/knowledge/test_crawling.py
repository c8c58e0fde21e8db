import gzip
from types import SimpleNamespace

import pytest

from brain.knowledge import crawling
from brain.knowledge.crawling import site_pages
from config.errors import NotFound, Refusal, Unavailable

HOME = "https://shop.test"


class Site:
    def __init__(self, files):
        self.files, self.asked = files, []

    async def __call__(self, url):
        self.asked.append(url)
        content = self.files.get(url.removeprefix(HOME), NotFound("The URL answered with HTTP 404."))
        if isinstance(content, Exception):
            raise content
        return SimpleNamespace(content=content.encode() if isinstance(content, str) else content, mime_type="text/xml")


def sitemap(*paths, root="urlset"):
    urls = (path if "//" in path else HOME + path for path in paths)
    return f"<?xml version='1.0'?><{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>"


async def test_follows_robots_to_an_index_and_stays_on_the_site():
    site = Site(
        {
            "/robots.txt": f"User-agent: Other\nDisallow: /\n\nUser-agent: *\nDisallow: /cart\nDisallow: /*?sort=\n"
            f"Allow: /cart/help$\nSitemap: {HOME}/index.xml\nSitemap: https://other.test/s.xml",
            "/index.xml": sitemap(
                "/a.xml.gz", "/gone.xml", "/index.xml", "https://other.test/b.xml", root="sitemapindex"
            ),
            "/a.xml.gz": gzip.compress(
                sitemap(
                    *("/ao?a=1&amp;b=2", "/cart", "/cart/help", "/ao?sort=up", "/x.jpg", "/quan", "/quan#top"),
                    *("https://shop.test.other.test/", "https://shop.test:8443/", f"<![CDATA[{HOME}/mu]]>"),
                    *("https://www.shop.test/vay", "ftp://shop.test/f", "http://[bad"),
                ).encode()
            ),
        }
    )
    assert await site_pages(site, HOME, 50) == [
        *(f"{HOME}{path}" for path in ("/ao?a=1&b=2", "/cart/help", "/quan", "/mu")),
        "https://www.shop.test/vay",
    ]
    assert all(url.startswith(HOME + "/") for url in site.asked)


async def test_the_limit_keeps_policies_first_and_stops_fetching():
    site = Site(
        {
            "/sitemap.xml": sitemap("/blog.xml", "/products.xml", "/pages.xml", root="sitemapindex"),
            "/pages.xml": sitemap("/doi-tra"),
            "/products.xml": sitemap("/ao", "/quan"),
        }
    )
    assert await site_pages(site, HOME, 2) == [f"{HOME}/doi-tra", f"{HOME}/ao"]
    assert f"{HOME}/blog.xml" not in site.asked


async def test_a_sitemap_may_be_given_directly():
    assert await site_pages(Site({"/my.xml": sitemap("/ao")}), f"{HOME}/my.xml", 5) == [f"{HOME}/ao"]


async def test_without_a_sitemap_the_page_and_its_links_are_used():
    site = Site({"/": '<a class="x" href="/ao">Áo</a><a href="tel:090">Gọi</a><a href="//other.test/">x</a>'})
    assert await site_pages(site, f"{HOME}/", 5) == [f"{HOME}/", f"{HOME}/ao"]


async def test_endless_indexes_are_bounded():
    site = Site({f"/{n or 'sitemap'}.xml": sitemap(f"/{n + 1}.xml", root="sitemapindex") for n in range(200)})
    with pytest.raises(Refusal, match="No page"):
        await site_pages(site, f"{HOME}/sitemap.xml", 5)
    assert len(site.asked) == crawling.MAX_SITEMAPS + 1


async def test_a_packed_sitemap_is_unpacked_only_to_the_limit(monkeypatch):
    monkeypatch.setattr(crawling, "MAX_SITEMAP_BYTES", 1000)
    site = Site({"/sitemap.xml": gzip.compress((sitemap("/ao") + " " * 1000 + sitemap("/late")).encode())})
    assert await site_pages(site, HOME, 5) == [f"{HOME}/ao"]


async def test_an_outage_is_not_mistaken_for_fewer_pages():
    site = Site({"/sitemap.xml": sitemap("/a.xml", root="sitemapindex"), "/a.xml": Unavailable("HTTP 503")})
    with pytest.raises(Unavailable):
        await site_pages(site, HOME, 5)


async def test_a_site_that_forbids_reading_is_refused():
    site = Site({"/robots.txt": "User-agent: ScapBot\nDisallow: /", "/sitemap.xml": sitemap("/ao")})
    with pytest.raises(Refusal, match=r"robots\.txt"):
        await site_pages(site, HOME, 5)
