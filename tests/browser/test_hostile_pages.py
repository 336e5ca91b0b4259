"""One page cannot stop the others from being learned, nor the service from answering."""

import psutil
import pytest

from tests.browser.browsing import desk_in, document, frame, wait
from tests.support import hostile
from tests.support.pages import BAKING, TRAVEL
from tests.support.web import Reply

PAGES = {
    "attributes": (hostile.many_attributes, "text/html", BAKING[0]),
    "drawing": (hostile.line_drawing, "application/pdf", TRAVEL[0]),
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("hostile"), playwright, describer) as desk:
        yield desk
    assert "Unexpected" not in desk.product.log.read_text()


def busy_worker(desk):
    """The worker's process, once it has computed for longer than any ordinary page needs."""
    children = psutil.Process(desk.product.process.pid).children()
    workers = (child for child in children if "agent.base.worker_process" in child.cmdline())
    return next((worker for worker in workers if worker.cpu_times().user > 3), None)


@pytest.mark.parametrize("name", PAGES)
def test_another_tab_is_learned_and_the_service_answers(desk, name):
    make, kind, article = PAGES[name]
    url = f"https://{name}.example/page"
    desk.web[url] = Reply(make(), kind)
    if kind == "text/html":
        other, tab = desk.open(article.url, article.html), desk.open(url)
        desk.read(tab, until=lambda: busy_worker(desk))
    else:
        # No script runs in a PDF, so it counts as read when the user goes on to the next page.
        tab = desk.browser.new_page()
        tab.goto(url, wait_until="commit")
        tab.wait_for_timeout(12_000)
        other = desk.open(article.url, article.html)
    worker = wait(other, lambda: busy_worker(desk))

    with desk.product.api() as api:
        assert {api.get(path).status_code for path in ("/", "/profile", "/proxy.pac")} == {200}
    assert worker.is_running(), "The service answered only once the page was given up."
    desk.read(other)
    wait(other, lambda: not worker.is_running())
    desk.close_tabs()


def test_a_forged_message_of_countless_parts_never_leaves_the_frame(desk):
    tab = desk.open("https://forger.example/", document("Hello"))
    greet = """parts => call("open", {url: "https://forger.example/", parts})"""
    badge = frame(tab, "badge")
    assert badge.evaluate(f"({greet})([{{}}])")
    assert badge.evaluate(f"({greet})(Array(1e6).fill({{}}))") is None
    for depth in (1000, 100_000):
        nested = f"Array({depth}).fill().reduce((inner) => [inner], [])"
        assert badge.evaluate(f"({greet})({nested})") is None
