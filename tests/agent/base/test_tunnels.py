import pytest

from agent.base import tunnels as module
from agent.base.errors import BadUsage, Failure
from agent.base.tunnels import AUTO_TUNNEL_SECONDS, Reason, Tunnels
from tests.support.product import Product


def on_disk(home):
    return "".join(file.read_text() for file in home.path.iterdir() if file.is_file())


def test_trouble_covers_one_host_for_a_while_and_leaves_no_trace(home):
    now = 1
    tunnels = Tunnels(home, lambda: now)
    tunnels.add("a.example", Reason.CHALLENGED)
    assert tunnels.covers("a.example")
    assert not tunnels.covers("b.a.example")
    now += AUTO_TUNNEL_SECONDS
    assert not tunnels.covers("a.example")
    assert "a.example" not in on_disk(home)


def test_a_choice_covers_subdomains_and_is_seen_by_another_process(home):
    theirs, ours = Tunnels(home), Tunnels(home)
    assert not theirs.covers("b.a.example")
    ours.choose(" https://WWW.A.example/page ")
    theirs.add("a.example", Reason.FAILED)
    assert theirs.covers("b.a.example")
    with pytest.raises(Failure, match=r"part of a\.example"):
        ours.release("b.a.example")
    ours.release("a.example")
    assert theirs.all() == []


def test_ending_trouble_keeps_a_choice_beneath_it(home):
    tunnels = Tunnels(home)
    tunnels.choose("b.a.example")
    tunnels.add("www.a.example", Reason.FAILED)
    tunnels.release("www.a.example")
    assert [tunnel.host for tunnel in tunnels.all()] == ["b.a.example"]


@pytest.mark.parametrize("typed", ["", "two words", "<b>", "\x1b[2J"])
def test_what_is_no_site_is_refused(home, typed):
    with pytest.raises(BadUsage, match="is not a site"):
        Tunnels(home).choose(typed)


def test_hosts_with_documents_cannot_be_read_but_can_be_forgotten(home):
    tunnels = Tunnels(home)
    hosts = ["diary.example", "www.diary.example", "a.b.diary.example", "mydiary.example"]
    for host in hosts:
        tunnels.note_documents(host)
    assert "diary" not in on_disk(home)
    tunnels.add("www.diary.example", Reason.FAILED)
    tunnels.choose("chosen.example")

    tunnels.forget("diary.example")
    assert list(filter(tunnels.serves_documents, hosts)) == ["mydiary.example"]
    assert "diary" not in on_disk(home)
    tunnels.forget()
    assert not tunnels.serves_documents("mydiary.example")
    assert [tunnel.host for tunnel in tunnels.all()] == ["chosen.example"]


def test_the_oldest_trouble_makes_room_but_never_a_choice(home, monkeypatch):
    monkeypatch.setattr(module, "MAX_AUTO_TUNNELS", 2)
    tunnels = Tunnels(home)
    tunnels.choose("chosen.example")
    for name in "abc":
        tunnels.add(name, Reason.FAILED)
    assert [tunnel.host for tunnel in tunnels.all()] == ["chosen.example", "b", "c"]


@pytest.mark.parametrize("text", ["{", "[1]", '[{"host": "a"}]', "null"])
def test_a_damaged_list_is_named(home, text):
    (home.path / "tunnels.json").write_text(text)
    with pytest.raises(Failure, match=r"tunnels\.json is damaged"):
        Tunnels(home).all()


def test_the_command(home):
    product = Product(home)
    assert "No site" in product.run("tunnels").stdout
    product.run("tunnels", "add", "A.example")
    assert product.json("tunnels")["tunnels"] == [
        {"host": "a.example", "reason": "chosen", "until": None}
    ]
    product.run("tunnels", "add", "no site", status=2)


def test_the_page(ui, home):
    tunnels = Tunnels(home)
    tunnels.add("<b>.example", Reason.CHALLENGED)
    tunnels.distrusted = True
    ui.post("/tunnels/add", data={"site": "odd.example"})
    page = ui.get("/tunnels").text
    for words in ("&lt;b&gt;.example", "24 hours left", "odd.example", "Finish the set-up"):
        assert words in page
    ui.post("/tunnels/remove", data={"site": "odd.example"})
    assert not tunnels.covers("odd.example")
