import json
import re
import socket
import sqlite3
import subprocess
from contextlib import closing
from datetime import date

import pytest

from agent.base import config
from agent.features.setup.doctor import check_roots, examine
from profile_store import versions
from tests.support import histories, pages
from tests.support.account import Account
from tests.support.web import Reply


@pytest.fixture(autouse=True)
def _scratch_account(tmp_path, monkeypatch, describer):
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))


def findings(home, **options):
    return {each.check: each for each in examine(home, **{"with_engines": False} | options)}


@pytest.fixture
def database(agent):
    agent.learner.record([article.observation() for article in pages.ALL])
    agent.store.close()
    return agent.home.database


def test_a_running_installation_that_is_set_up_has_nothing_to_fix(product, tmp_path):
    Account(tmp_path, product)
    product.start()
    assert "personal-searcher setup" in product.run("doctor", "--offline").stdout
    product.run("setup")
    report = product.json("doctor", "--offline")
    verdicts = {each["check"]: each["verdict"] for each in report}
    assert verdicts.pop("roots") in ("ok", "note")  # It depends on today's date.
    assert verdicts == dict.fromkeys(
        ["settings", "service", "proxy", "model", "trust", "database"], "ok"
    )


@pytest.mark.parametrize(
    ("version", "today", "verdict"),
    [
        ("2026.07.22", date(2026, 10, 20), "problem"),
        ("2026.10.18", date(2027, 1, 1), "ok"),
        ("2026.10.19.post1", date(2027, 6, 1), "note"),
    ],
)
def test_an_old_bundle_of_authorities_is_pointed_out(version, today, verdict):
    finding = check_roots(version, today)
    assert finding.verdict == verdict
    assert ("--upgrade certifi" in finding.fix) == (verdict != "ok")


def test_a_problem_sets_the_exit_status(product):
    product.home.config.write_text("[serch]\n")
    report = json.loads(product.run("doctor", "--json", status=1).stdout)
    assert "serch" in report[0]["detail"]
    assert report[-1]["check"] == "database"


def test_a_taken_port_is_a_problem_and_a_free_one_is_not(home):
    with socket.create_server(("127.0.0.1", config.load(home).proxy.port)):
        found = findings(home)
    assert (found["service"].verdict, found["proxy"].verdict) == ("note", "problem")
    assert "proxy.port" in found["proxy"].fix


def test_a_missing_model_is_named(home, tmp_path):
    config.change(home, {"profile.model": str(tmp_path / "nothing")})
    finding = findings(home)["model"]
    assert finding.verdict == "problem"
    assert f"{tmp_path / 'nothing'} lacks tokenizer.json" in finding.fix


def test_a_damaged_certificate_is_named(home):
    home.ca_dir.mkdir()
    home.ca_cert.write_text("scribble")
    assert str(home.ca_dir) in findings(home)["trust"].fix


@pytest.mark.parametrize("place", [0, 0.5], ids=["header", "middle"])
def test_damage_is_found_and_left_alone(home, database, place):
    data = bytearray(database.read_bytes())
    start = int(len(data) * place)
    data[start : start + 16384] = b"\xab" * 16384
    database.write_bytes(data)
    found = findings(home)["database"]
    assert (found.verdict, "damaged" in found.detail) == ("problem", True)
    assert "personal-searcher import" in found.fix
    assert database.read_bytes() == data


def test_the_way_back_from_a_newer_database_works(home, database, product):
    database.with_name(f"profile.db.{versions.known()[-1]}.backup").write_bytes(
        database.read_bytes()
    )
    database.with_name("profile.db.9998.backup").touch()
    newer = "UPDATE alembic_version SET version_num = '9999'"
    with closing(sqlite3.connect(database)) as db, db:
        db.execute(newer)
    found = findings(home)["database"]
    assert "newer version" in found.detail

    database.unlink()
    subprocess.run(re.search("`(cp .*)`", found.fix)[1], shell=True, check=True)
    assert findings(home)["database"].verdict == "ok"
    assert product.sql("SELECT count(*) FROM v_experiences") == [(len(pages.ALL),)]


def test_each_engine_is_reported_on_its_own(home, web):
    engines = {"search.engines": ["searxng", "mwmbl"], "engines.mwmbl.url": "https://m.example"}
    config.change(home, engines | {"engines.searxng.url": "https://s.example"})
    result = {"url": "https://sun.example/", "title": "Solar energy", "content": "From the sun."}
    web["https://s.example/*"] = Reply.json({"results": [result]})
    web["https://m.example/*"] = Reply(status=429)
    found = findings(home, with_engines=True)
    assert (found["searxng"].verdict, found["mwmbl"].verdict) == ("ok", "problem")
    assert "too many requests" in found["mwmbl"].detail


def test_a_history_that_cannot_be_read_is_a_problem_while_it_is_needed(home, tmp_path):
    (history := tmp_path / ".mozilla/firefox/abcd.default/places.sqlite").parent.mkdir(parents=True)
    histories.firefox_history(history, [])
    assert "history" not in findings(home)
    history.write_bytes(b"Not a database")
    finding = findings(home)["history"]
    assert finding.verdict == "problem"
    assert "restore it or move it away" in finding.fix
    config.change(home, {"privacy.check_history": False})
    assert "history" not in findings(home)
