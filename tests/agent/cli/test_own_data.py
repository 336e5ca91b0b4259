"""Settings, pause, export and forget, through the installed command and the pages."""

import socket
import subprocess
import sys

import pytest

from agent.base import config
from agent.base.observation import Observation
from agent.cli import COMMANDS, main
from agent.features.newspaper import editions
from tests.support.pages import ALL, BAKING, SOFTWARE


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(name):
    assert main.get_command(None, name).help


def test_a_misspelt_command_gets_a_suggestion(product):
    assert "Did you mean 'search'?" in product.run("serch", status=2).stderr
    assert "Did you mean 'show'?" in product.run("topic", "shw", status=2).stderr


def test_loading_the_commands_imports_nothing_heavy():
    code = (
        "import sys, agent.cli as c; [c.main.get_command(None, n) for n in c.COMMANDS];"
        "print(*{'numpy', 'pydantic', 'sqlalchemy', 'mitmproxy', 'httpx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_settings_are_changed_and_wrong_ones_refused(product):
    assert product.json("settings", "search.threshold", "0.3") == {"search.threshold": 0.3}
    assert "from 0 to 1" in product.run("settings", "search.threshold", "3", status=2).stderr
    assert "threshold?" in product.run("settings", "search.treshold", "0", status=2).stderr
    assert "hunter2" not in product.run("settings", "engines.kagi.key", "hunter2").stdout
    assert product.settings.engines["kagi"].key == "hunter2"


def test_a_home_that_cannot_be_made_gets_one_sentence(product):
    product.environment["PERSONAL_SEARCHER_HOME"] = str(product.home.config / "inside-a-file")
    assert product.run("profile", status=1).stderr.startswith("Error: Cannot write to")


def test_pause_and_resume(product):
    product.run("pause", "--minutes", "5")
    assert product.home.paused
    product.run("resume")
    assert not product.home.paused


def test_export_forget_and_restore_beside_the_service(product, tmp_path):
    product.read(page.line() for page in ALL)
    product.start("--no-proxy")
    before = product.json("profile")
    product.run("export", file := tmp_path / "profile.jsonl.gz")
    assert file.stat().st_mode & 0o077 == 0
    assert product.json("forget", "--site", BAKING[0].site, "--dry-run")["pages"] == 1
    product.run("forget", "--everything", status=1)  # Nobody said yes.
    assert product.json("forget", "--since", "2h")["pages"] == len(ALL)
    files = [path for path in product.home.path.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"ourdough" in path.read_bytes()] == []
    refused = product.json("import", file)
    assert refused["skipped"] == {"forgotten": len(ALL)}
    assert "forget --allow-again" in refused["notes"][0]
    product.run("forget", "--allow-again")
    assert product.json("import", file)["learned"] == len(ALL)
    after = product.json("profile")
    assert [[t["label"], t["experiences"], t["hours"]] for t in after["topics"]] == [
        [t["label"], t["experiences"], t["hours"]] for t in before["topics"]
    ]


def test_a_name_in_capitals_also_asks_for_a_table(product, tmp_path):
    product.run("export", file := tmp_path / "PAGES.CSV")
    assert file.read_text("utf-8-sig").startswith("url,title,")


def test_a_failed_export_keeps_the_last_and_a_good_one_is_private(agent, product, tmp_path):
    agent.learner.learn(page.observation() for page in SOFTWARE)
    (file := tmp_path / "profile.jsonl").write_text("the last export")
    file.chmod(0o644)
    product.run("export", file)
    assert file.stat().st_mode & 0o077 == 0
    good = file.read_bytes()
    assert product.run("export").stdout.encode() == good
    with agent.store.reading() as db:
        page = db.exec_driver_sql("SELECT rootpage FROM sqlite_master WHERE name = 'visits'")
        number, size = page.scalar(), db.exec_driver_sql("PRAGMA page_size").scalar()
    agent.store.close()
    with agent.home.database.open("r+b") as database:
        database.seek((number - 1) * size)
        database.write(b"\xff" * size)
    assert "damaged" in product.run("export", file, status=1).stderr
    assert file.read_bytes() == good


def test_a_cancelled_download_does_not_stand_in_the_way_of_forgetting(agent, product):
    long = (Observation(f"https://a.example/{n}", 1.7e9, "A", "." * 99_000) for n in range(150))
    agent.learner.record(long)
    product.start("--no-proxy")
    request = f"GET /export HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer {agent.home.token}"
    with socket.create_connection(("127.0.0.1", agent.settings.ui.port)) as browser:
        browser.sendall(f"{request}\r\n\r\n".encode())
        with browser.makefile("rb") as download:
            assert any(b"a.example" in line for line in download)
    assert product.json("forget", "--site", "a.example")["pages"] == 150


def test_an_age_that_could_be_months_erases_nothing(product):
    assert "minutes or months" in product.run("forget", "--until", "6m", status=2).stderr


def test_the_settings_page_writes_only_what_changed(agent, ui):
    before = agent.home.config.read_text()
    unchanged = {
        "search.threshold": "0.5",
        "pages.marks": ["false", "true"],
        "engines.kagi.key": "",
    }
    assert "Nothing was changed" in ui.post("/settings", data=unchanged).text
    assert agent.home.config.read_text() == before
    ui.post("/settings", data={"pages.marks": "false", "search.engines": ["", "arxiv", "mwmbl"]})
    settings = config.load(agent.home)
    assert (settings.pages.marks, settings.engines_in_use) == (False, ("mwmbl", "arxiv"))
    assert "from 0 to 1" in ui.post("/settings", data={"search.threshold": "<b>"}).text


def test_links_name_the_ports_in_use_until_a_restart(agent, ui):
    in_use = agent.settings
    ui.post("/settings", data={"proxy.port": "7001", "ui.port": "7002"})
    assert 'value="7002"' in ui.get("/settings").text
    assert f"PROXY 127.0.0.1:{in_use.proxy.port};" in ui.get("/proxy.pac").text
    assert f":{in_use.ui.port}/newspaper.atom" in editions.feed_url(agent)


def test_the_data_page_previews_and_then_erases(agent, ui):
    agent.learner.learn(page.observation() for page in SOFTWARE)
    scope = {"site": SOFTWARE[0].site}
    assert SOFTWARE[0].title in ui.get("/data", params=scope).text
    assert SOFTWARE[0].url in ui.get("/export").text
    assert "Erased 1 page and 1 visit." in ui.post("/forget", data=scope).text
    ui.post("/exclude", data={"site": SOFTWARE[1].url})
    left = ui.get("/export?as=csv").text
    assert [page.url in left for page in SOFTWARE] == [False, False, True, True]
    assert agent.settings.privacy.never == (SOFTWARE[1].site,)


def test_excluding_a_site_erases_it_at_once_with_no_service_running(product):
    product.read([{"url": page.url, "title": page.title} for page in SOFTWARE[:2]])
    product.run("settings", "privacy.never", SOFTWARE[0].site)
    assert product.sql("SELECT url FROM v_experiences") == [(SOFTWARE[1].url,)]


def test_an_export_leaves_out_a_site_that_was_excluded_by_hand(product):
    product.read([{"url": page.url, "title": page.title} for page in SOFTWARE[:2]])
    product.configure({"privacy.never": [SOFTWARE[0].site]})
    exported = product.run("export").stdout
    assert [page.url in exported for page in SOFTWARE[:2]] == [False, True]
