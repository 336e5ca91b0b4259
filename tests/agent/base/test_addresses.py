import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.addresses import (
    host_of,
    is_private_host,
    is_search,
    is_web,
    key_of,
    stripped,
    within,
)

PIECES = [*"/?&=#;:@.%\\[]a1 é\n", "token", "utm_x", "%3D", "%26", "%ff", "#/", "www.", "\ud800"]
addresses = st.lists(st.sampled_from(PIECES)).map(lambda tail: "https://a" + "".join(tail))


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("https://a.example/guide/", "https://a.example/guide/"),
        ("https://a.example/item.cgi?11", "https://a.example/item.cgi?11"),
        ("https://a.example/me?u=bob&code=US", "https://a.example/me?u=bob&code=US"),
        ("https://a.example/p?q=a%20b&fbclid=1&gclid=2", "https://a.example/p?q=a%20b"),
        ("https://a.example/cb?code=4f9a8b7c6d5e4f3a", "https://a.example/cb"),
        ("https://a.example/f?X-Amz-Signature=1&API_KEY=2&id=3", "https://a.example/f?id=3"),
        ("https://a.example/p?next=%2Fx%3Ftoken%3D1", "https://a.example/p"),
        ("https://a.example/p;jsessionid=AB12?id=1", "https://a.example/p?id=1"),
        ("https://a.example/p?t=eyJhbGciOiJI.eyJzdWIi.c2ln", "https://a.example/p"),
        ("https://me:secret@a.example:8443/p#access_token=1", "https://a.example:8443/p"),
        ("https://a.example/p?user[password]=1&user%5Bemail%5D=a", "https://a.example/p"),
        ("https://a.example/p?password2=1&passcode=2&reset_key=3&hmac=4", "https://a.example/p"),
        ("https://a.example/p?u=https://me:pw@b.example/", "https://a.example/p"),
        ("https://a.example/p?state=Massachusetts", "https://a.example/p?state=Massachusetts"),
        ("https://a.example/p?state=north-dakota", "https://a.example/p?state=north-dakota"),
        ("https://a.example/bill?session=2023", "https://a.example/bill?session=2023"),
        ("https://a.example/p?session=4f9a8b7c6d5e4f3a", "https://a.example/p"),
        ("https://a.example/p?__cf_chl_tk=a&__hstc=1&ck_subscriber_id=2", "https://a.example/p"),
        ("https://a.example/p?zip_code=1&tag[]=2", "https://a.example/p?zip_code=1&tag[]=2"),
        ("https://a.example/p;sideyJhbGciOiJI.a.b=1", "https://a.example/p"),
        ("https://a.example/p?pin=1234&pincode=1&SSN=078-05-1120&n=2", "https://a.example/p?n=2"),
        ("https://a.example/p?userPin=1&applicantSsn=2&ssn_last4=3", "https://a.example/p"),
        ("https://a.example/p?social_security_number=1&dateOfBirth=2", "https://a.example/p"),
        ("https://a.example/p?z=qwhdkzjxnvbrtplmsgfwqkzx", "https://a.example/p"),
        ("https://a.example/p?zx=4f9a8b7c6d5e4f3a2b1c0d9e&n=2", "https://a.example/p?n=2"),
        ("https://a.example/p?k=kQzRwXpLmVbNtYhGfDsAeC", "https://a.example/p"),
        ("https://a.example/p?r=6f1c9a2e-44b7-4d0a-9c3e-8b5f7a1d2e90", "https://a.example/p"),
        ("https://a.example/#/inbox?id=4&token=1", "https://a.example/#/inbox?id=4"),
    ],
)
def test_secrets_and_trackers_are_stripped_and_nothing_else(url, kept):
    assert stripped(url) == kept


@pytest.mark.parametrize(
    "query",
    ["id=4f9a8b7c6d5e4f3a2b1c0d9e", "articleId=4f9a8b7c6d5e4f3a2b1c0d9e", "spin=1&pinned=2",
     "list=PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG", "show=how-to-bake-rye-bread-in-2026",
     "job=6f1c9a2e-44b7-4d0a-9c3e-8b5f7a1d2e90", "p=x.git;a=blob;hb=4f9a8b7c6d5e4f3a2b1c0d9e",
     "mid=2650&sn=8f4e2c1a9b7d6e5f4a3b2c1d0e9f8a7b", "wort=geschwindigkeitsbeschraenkung",
     "n=12345678901234567890123", "class=AbstractSingletonProxyFactoryBean"],
)  # fmt: skip
def test_long_values_that_name_the_page_stay(query):
    assert stripped(f"https://a.example/p?{query}") == f"https://a.example/p?{query}"


def test_keys_join_spellings_of_a_page_and_keep_pages_apart():
    same = ["http://A.example/caf%C3%A9/", "https://www.a.example.:443/café?utm_medium=x#top"]
    assert len({key_of(url) for url in same}) == 1
    paths = ["item.cgi?11", "item.cgi?12", "Item.cgi?11", "#/one", "#/two", "%E9", "%E8"]
    assert len({key_of(f"https://a.example/{path}") for path in paths}) == len(paths)


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "file:///etc", "//a.example", "https://", "https://a\n.example",
     "httpſ://a.example", "https://a.example:65536", "https://a.example／.b.example"],
)  # fmt: skip
def test_only_http_addresses_are_web_addresses(url):
    assert not is_web(url)


def test_a_host_longer_than_dns_allows_is_none():
    assert not is_web(f"https://{'a.' * 127}example/")


def test_the_host_is_the_one_that_a_browser_would_visit():
    assert host_of("https://good.example\\@evil.example/") == "good.example"
    assert host_of("https://good.example@evil.example/") == "evil.example"
    assert host_of("http://[::1]:80/") == "::1"
    assert host_of("https://Ａ。example。/") == "a.example"


@pytest.mark.parametrize(
    "path",
    ["find?page=2&q=rash", "?term=rash", "s?searchTerm=rash", "all?SearchText=rash",
     "index.php?s=rash", "s?i=aps&k=rash", "SearchResults.aspx?k=rash", "search;_ylt=A?p=rash",
     "search/rash", "en-GB/search/rash/page/2/", "#/search/rash", "maps/search/skin+clinic/@5,1",
     "?sl=en&text=rash"],
)  # fmt: skip
def test_a_sites_own_search_is_recognised(path):
    assert is_search(f"https://shop.example/{path}")


@pytest.mark.parametrize(
    "path",
    ["research?faq=1", "searching-for-rye?page=2", "status/1?s=20", "item?search_id=7",
     "research/rye", "search/docs/crawling", "products/search/new-ranking"],
)  # fmt: skip
def test_its_other_pages_are_no_searches(path):
    assert not is_search(f"https://shop.example/{path}")


def test_a_domain_covers_its_subdomains_only():
    assert within("a.b.example", "b.example")
    assert not within("ab.example", "b.example")
    assert not within("b.example", "example")


@pytest.mark.parametrize(
    "host",
    ["localhost", "a.localhost", "printer.local", "10.1.2.3", "127.1", "2130706433", "0.0.0.0",
     "169.254.0.1", "100.64.0.1", "[::1]", "fd00::1", "::ffff:192.168.0.1", "LOCALHOST."],
)  # fmt: skip
def test_private_hosts(host):
    assert is_private_host(host)


@pytest.mark.parametrize("host", ["a.example", "8.8.8.8", "2606:4700::1", "local.example"])
def test_public_hosts(host):
    assert not is_private_host(host)


@given(addresses)
def test_stripping_keeps_the_page_and_is_final(url):
    if is_web(url):
        assert stripped(stripped(url)) == stripped(url)
        assert key_of(stripped(url)) == key_of(url)
        assert host_of(stripped(url)) == host_of(url)
        key_of(url).encode()


@given(st.text("aＡ.。．／：é\u00ad", min_size=1))
def test_a_host_has_one_spelling(name):
    host = host_of(f"https://{name}/")
    assert host_of(f"https://{host}/") == host


@pytest.mark.parametrize(
    ("plain", "shared"),
    [
        ("https://forum.example/t/pears/", "?rdt=40112"),
        ("https://forum.example/t/pears/", "?share_id=Ab3dEf6hIj9&utm_medium=ios_app"),
        ("https://news.example/story", "?smid=url-share&ref=newsletter"),
        ("https://x.com/ines/status/1", "?s=20&t=Ab3d"),
        ("https://m.youtube.com/watch?v=abc", "&feature=youtu.be&t=42"),
    ],
)
def test_share_links_have_the_key_of_their_page(plain, shared):
    assert (key_of(plain + shared), stripped(plain + shared)) == (key_of(plain), plain)


def test_the_order_of_parameters_is_ignored_but_not_their_meaning_on_other_sites():
    assert key_of("https://a.example/p?b=1&a=2") == key_of("https://a.example/p?a=2&b=1")
    queries = ["", "?t=42", "?s=20", "?ref=main", "?source=census", "?a=1&a=2", "?a=2&a=1"]
    assert len({key_of(f"https://a.example/p{query}") for query in queries}) == len(queries)
