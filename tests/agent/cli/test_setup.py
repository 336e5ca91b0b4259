import shutil

import pytest

from tests.support.account import Account, certutil


@pytest.fixture
def account(tmp_path, product):
    return Account(tmp_path, product)


def trusted_for_sites(store):
    return [line for line in certutil(store, "-L").splitlines() if line.split()[-1:] == ["C,,"]]


def test_setup_is_repeatable_and_undo_removes_only_what_it_added(product, account, web):
    firefox, chromium = account.firefox_profile(), account.home / ".pki/nssdb"
    certutil(firefox, "-A", "-n", "employer", "-t", "C,,", "-i", web.ca_file)
    theirs = trusted_for_sites(firefox)
    entry = account.home / ".config/autostart/personal-searcher.desktop"

    product.run("setup")
    assert f"127.0.0.1:{product.settings.ui.port}/proxy.pac" in product.run("setup").stdout
    assert (len(trusted_for_sites(chromium)), len(trusted_for_sites(firefox))) == (1, 2)
    assert str(product.home.path) in entry.read_text()

    product.run("setup", "--undo")
    assert (trusted_for_sites(chromium), trusted_for_sites(firefox)) == ([], theirs)
    assert not entry.exists()


def test_a_certificate_that_was_deleted_is_replaced_and_can_still_be_removed(product, account):
    store = account.home / ".local/share/pki/nssdb"
    store.mkdir(parents=True)
    product.run("setup", "--no-login")
    shutil.rmtree(product.home.ca_dir)
    product.run("setup", "--no-login")
    (line,) = trusted_for_sites(store)
    held = certutil(store, "-L", "-a", "-n", line.rsplit(maxsplit=1)[0])
    assert held.split() == product.home.ca_cert.read_text().split()
    assert [path.name for path in account.home.iterdir()] == [".local"]

    shutil.rmtree(product.home.ca_dir)
    product.run("setup", "--undo")
    assert trusted_for_sites(store) == []


def test_undo_without_setup_changes_nothing(product, account):
    product.run("setup", "--undo")
    assert account.files == []


def test_a_missing_certutil_is_named_with_its_package(product, account):
    product.environment["PATH"] = str(account.programs)
    assert "libnss3-tools" in product.run("setup", status=1).stderr
    assert account.files == []
