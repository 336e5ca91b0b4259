import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.base.config import Privacy
from agent.base.privacy import exclusion, may_decrypt

DEFAULT = Privacy()


@pytest.mark.parametrize(
    "host",
    ["www.chase.com", "mybank.example", "bankofamerica.com", "online-banking.example",
     "www.paypal.com", "mail.google.com", "webmail.school.example", "mychart.clinic.example",
     "secure.login.gov", "accounts.google.com", "vault.bitwarden.com", "web.whatsapp.com",
     "WWW.PAYPAL.COM.", "192.168.1.1", "router.lan", "www.kreissparkasse-a.example",
     "www.hsbc.fr", "my.adp.com", "payroll.acme.example", "tinder.com", "onlyfans.com",
     "any.xxx", "www.pornhub.com", "www.wealthfront.com", "app.ynab.com"],
)  # fmt: skip
def test_sensitive_and_private_hosts_are_neither_decrypted_nor_learned(host):
    assert not may_decrypt(host, DEFAULT)
    assert exclusion(f"https://{host}/news", DEFAULT)


@pytest.mark.parametrize(
    "url",
    ["https://en.wikipedia.org/wiki/Password", "https://www.worldbank.org/report",
     "https://www.dailymail.co.uk/news", "https://a.example/how-login-forms-work",
     "https://a.example/blog/cartography", "https://a.example/search?q=/login",
     "https://a.example/en/5.0/topics/auth/", "https://a.example/en-US/docs/input/password",
     "https://a.example/commands/reset/", "https://a.example/en/5.0/ref/contrib/messages/",
     "https://a.example/message-id/4f9a", "https://github.com/acme/billing/pull/1",
     "https://github.com/actions/checkout", "https://forge.example/acme/login/issues/2",
     "https://a.example/reset/factory-settings", "https://www.reddit.com/r/payments/",
     "https://www.sussex.example/", "https://updating.example/"],
)  # fmt: skip
def test_ordinary_pages_are_learned(url):
    assert exclusion(url, DEFAULT) is None


@pytest.mark.parametrize(
    ("path", "rule"),
    [("login", "sign-in address"), ("en/sign-in?next=/", "sign-in address"),
     ("wp-login.php", "sign-in address"), ("confirm-email/4f9a", "sign-in address"),
     ("reset/MQ/4f9a/", "sign-in address"), ("checkout/step-2", "checkout address"),
     ("acme/billing/invoices/1", "checkout address"), ("#/account/orders", "account address"),
     ("account/docs/2026", "account address"), ("reset/4f9a8b7c6d5e", "one-time link"),
     ("pwreset/4f9a8b7c6d5e", "one-time link"), ("reset_token/1:4f9a%2B8b7c", "one-time link"),
     ("reset/qwhdkzjxnvbr", "one-time link"), ("invitation/accept/4f9a8b7c", "one-time link"),
     ("en/reset/abcdefghijklmnopqrst", "one-time link"), ("invite/kQzRwXpL", "one-time link")],
)  # fmt: skip
def test_the_one_rule_that_excludes_an_address_is_named(path, rule):
    assert exclusion(f"https://shop.example/{path}", DEFAULT) == rule


@pytest.mark.parametrize(
    "url",
    ["github.com/login", "github.com/settings/billing", "github.com/acme/infra/settings/keys",
     "gitlab.com/users/sign_in", "x.com/i/bookmarks", "www.reddit.com/user/ines/saved/"],
)  # fmt: skip
def test_sites_that_mix_both_kinds_have_addresses_of_their_own(url):
    assert exclusion(f"https://{url}", DEFAULT) == "personal address"


@pytest.mark.parametrize(
    "path", ["messages/1-2", "i/chat/1", "messaging/thread/1", "direct/t/1", "MyChart/Home",
             "settings/tokens", "gp/your-account/order-history"],
)  # fmt: skip
def test_the_private_pages_of_a_public_site_are_not_learned(path):
    assert exclusion(f"https://social.example/{path}", DEFAULT) == "personal address"


def test_always_lifts_the_built_in_rules_but_not_never():
    rules = Privacy(always=["wiki.lan", "mybank.example"], never=["safe.mybank.example"])
    assert exclusion("http://wiki.lan/login", rules) is None
    assert may_decrypt("blog.mybank.example", rules)
    assert exclusion("https://a.safe.mybank.example/", rules) == "excluded site"


def test_an_allow_list_excludes_all_else():
    rules = Privacy(allow_list=True, always=["a.example"])
    assert may_decrypt("www.a.example", rules)
    assert not may_decrypt("b.example", rules)


@given(
    st.sampled_from(["", "www.", "me@", "other.example:pw@a."]),
    st.sampled_from(["bücher", "BÜCHER", "bu\u0308cher", "xn--bcher-kva", "ｂü\u00adcher"]),
    st.sampled_from(".。．"),
    st.sampled_from(["", ".", "。", ":8443", "\\@other.example"]),
)
def test_an_excluded_site_is_excluded_however_it_is_spelled(before, name, dot, after):
    url = f"https://{before}{name}{dot}example{after}/"
    assert exclusion(url, Privacy(never=["bücher.example"])) == "excluded site"


def test_a_site_with_a_sharp_s_is_excluded_under_the_name_that_browsers_ask_for():
    rules = Privacy(never=["Straße.example"])
    assert not may_decrypt("xn--strae-oqa.example", rules)
    assert may_decrypt("strasse.example", rules)
