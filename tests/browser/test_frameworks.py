"""Real frameworks hydrate a whole document that already holds our frames, and notice nothing."""

import json
import shutil
import subprocess
import threading
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.browser.browsing import badge, desk_in, frame
from tests.support.product import PATIENCE
from tests.support.web import Reply

FOLDER = Path(__file__).with_name("frameworks")
ORDINARY_PAGE = "https://notes.example/"
RESULT_PAGE = "https://www.bing.com/search?q=notes"  # Here a frame goes into the body too.
TYPED = "typed before the bundle came"

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm for the frameworks")


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    subprocess.run([FOLDER.parents[2] / "scripts" / "install-frameworks"], check=True)
    with desk_in(tmp_path_factory.mktemp("frameworks"), playwright, describer) as desk:
        yield desk


@cache
def built(name):
    return json.loads(subprocess.check_output(["node", FOLDER / "build.js", name]))


@pytest.mark.parametrize("url", [ORDINARY_PAGE, RESULT_PAGE], ids=["page", "result page"])
@pytest.mark.parametrize(
    ("name", "ending"),
    [("react18", ""), ("react18", "<!-- cached -->"), ("react19", ""), ("vue", ""), ("svelte", "")],
)
def test_a_late_bundle_keeps_the_page_and_what_was_typed(desk, name, ending, url):
    app, release, complaints = built(name), threading.Event(), []

    def late_bundle(_):
        release.wait(PATIENCE)
        return Reply(app["script"], "text/javascript")

    desk.web[urljoin(url, "/bundle.js")] = late_bundle
    tab = desk.open(url, app["html"].replace("</html>", f"{ending}</html>"))
    frame(tab, "results" if url == RESULT_PAGE else "marks")
    tab.on("pageerror", lambda error: complaints.append(error.message))
    tab.on("console", lambda message: complaints.append(message.text))
    field = tab.query_selector("input")
    field.type(TYPED)

    release.set()
    tab.wait_for_function("window.hydrated")
    assert [each for each in complaints if "Failed to load resource" not in each] == []
    assert field.evaluate("it => it === document.activeElement")
    assert tab.input_value("input") == TYPED
    tab.click("button")
    tab.wait_for_selector("text=Clicks: 1")
    assert badge(tab)
    tab.close()
