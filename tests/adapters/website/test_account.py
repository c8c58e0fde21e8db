import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from adapters.website import Website
from adapters.website.account import WebsiteCredentials
from adapters.website.domains import host_of, is_allowed, tidy_domain
from tests.adapters.support import open_services


@pytest.mark.parametrize(
    ("typed", "domains"),
    [
        (["HTTPS://Shop.VN:8443/sale?x=1#top"], ["shop.vn"]),
        ([" shop.vn. ", "//www.shop.vn/", "https://*.shop.vn"], ["shop.vn", "www.shop.vn", "*.shop.vn"]),
        (["localhost:3000", "http://[::1]:80", "::1", "127.0.0.1"], ["localhost", "::1", "::1", "127.0.0.1"]),
        (["Tiệm.vn"], ["xn--tim-5kz.vn"]),
        ("a.vn, b.vn\nc.vn", ["a.vn", "b.vn", "c.vn"]),
        ([], []),
    ],
)
def test_domains_are_taken_as_owners_type_them(typed, domains):
    assert WebsiteCredentials(allowed_domains=typed).allowed_domains == domains


@pytest.mark.parametrize("typed", ["*", "*.vn", "shop.*.vn", "*shop.vn", "https://", "shop..vn", "shop.vn:port", None])
def test_what_is_no_domain_is_refused(typed):
    with pytest.raises(ValidationError):
        WebsiteCredentials(allowed_domains=[typed])


@pytest.mark.parametrize(
    ("domain", "host", "allowed"),
    [
        ("shop.vn", "www.shop.vn", True),
        ("www.shop.vn", "shop.vn", True),
        ("shop.vn", "blog.shop.vn", False),
        ("shop.vn", "myshop.vn", False),
        ("shop.vn", "shop.vn.other.example", False),
        ("*.shop.vn", "shop.vn", True),
        ("*.shop.vn", "a.b.shop.vn", True),
        ("*.shop.vn", "myshop.vn", False),
    ],
)
def test_which_hosts_a_domain_covers(domain, host, allowed):
    assert is_allowed(host, [domain]) is allowed


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"aZ1ệß.:/@[]*%-\\ \0\ud800", "http://", "www.", "*.", "xn--"])).map("".join))
def test_a_stored_domain_loads_unchanged_and_covers_its_own_site(typed):
    try:
        domain = tidy_domain(typed)
    except ValueError as error:
        assert "must be a domain" in str(error)
        return
    assert tidy_domain(domain) == domain
    host = domain.removeprefix("*.")
    assert is_allowed(host_of(f"https://[{host}]" if ":" in host else f"https://{host}"), [domain])


async def test_the_id_is_generated_and_survives_a_change_of_domains():
    async with open_services() as services:
        first, other = [await Website.identify(WebsiteCredentials(allowed_domains=[]), services) for _ in range(2)]
        changed = WebsiteCredentials(**first.credentials.model_dump() | {"allowed_domains": ["new.vn"]})
        again = await Website.identify(changed, services)
    assert first.credentials.widget_id == first.external_id == again.external_id != other.external_id


async def test_an_id_cannot_be_chosen_nor_copied_from_another_shops_page(start_gateway):
    gateway, body = await start_gateway(role="web"), {"type": "website", "credentials": {"allowed_domains": []}}
    shop, other = await gateway.sign_up(), await gateway.sign_up()
    mine, theirs = [await one.post(f"{one.assistant}/platforms", body) for one in (shop, other)]
    await other.delete(f"/platforms/{theirs['id']}")
    for chosen in ("my-shop", theirs["external_id"]):
        claim = {"credentials": {"allowed_domains": [], "widget_id": chosen}}
        refusal = await shop.post(f"{shop.assistant}/platforms", body | claim, expect=400)
        assert "widget_id: it is generated" in refusal["error"]["message"]
        await shop.patch(f"/platforms/{mine['id']}", claim, expect=400)
