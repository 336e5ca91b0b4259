"""A page of our own tries, with all that scripts can do, to learn the profile or to change it."""

import pytest

from tests.browser.browsing import desk_in, document, frame, wait
from tests.support.pages import BAKING, SOFTWARE

PROBE = "https://probe.example/"
READ = [article.mirrored for article in SOFTWARE]

# Embeds a frame of ours and speaks to it as our script would.
CONNECT = """role => new Promise(resolve => {
  const iframe = document.body.appendChild(document.createElement('iframe'));
  iframe.onload = () => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1);
    iframe.contentWindow.postMessage(location.href, '*', [port2]);
  };
  iframe.src = 'https://agent.invalid/frame?' + role;
})"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory, playwright, describer):
    with desk_in(tmp_path_factory.mktemp("secrecy"), playwright, describer, read=READ) as desk:
        desk.browser.pages[0].goto(desk.product.sign_in_url)
        yield desk


def test_a_page_reaches_neither_the_frames_calls_nor_the_ui(desk):
    port = desk.product.settings.ui.port
    addresses = [
        "https://agent.invalid/call/links",
        "https://agent.invalid/bridge/links",
        f"http://127.0.0.1:{port}/api/search?q=agents",
        f"http://127.0.0.1:{port}/pause",
        desk.product.ui("/profile"),
        desk.product.ui("/pause"),
    ]
    tab = desk.open(PROBE, document("<p>Probing"))
    outcomes = tab.evaluate(
        """addresses => Promise.all(addresses.flatMap(address =>
          [['GET', 'cors'], ['POST', 'cors'], ['POST', 'no-cors']].map(([method, mode]) =>
            fetch(address, {method, mode, credentials: 'include'})
              .then(response => response.text(), () => ''))))""",
        addresses,
    )
    assert set(outcomes) == {""}
    assert not desk.product.home.paused
    with tab.expect_event("framenavigated", lambda it: it.url.startswith("chrome-error:")):
        tab.evaluate(
            "src => document.body.append(Object.assign(document.createElement('iframe'), {src}))",
            desk.product.ui(f"/page?url={PROBE}"),
        )


def test_forged_reports_teach_nothing(desk):
    before, answers = desk.learned(), []
    tab = desk.open(PROBE, document("<p>Probing"))
    tab.on("response", lambda it: "forged" in (it.request.post_data or "") and answers.append(it))
    tab.evaluate(
        f"""async html => {{
          const port = await ({CONNECT})('badge');
          for (const origin of [location.origin, 'https://victim.example']) {{
            for (let n = 0; n < 30; n++) {{
              const url = `${{origin}}/${{n}}`;
              const report = {{view: 'forged', url, origin, seconds: 900, printed: true, html}};
              port.postMessage({{report}});
            }}
          }}
        }}""",
        BAKING[0].html,
    )
    wait(tab, lambda: len(answers) >= 60)
    assert sorted(answer.status for answer in answers) == [200] * 30 + [400] * 30
    assert desk.learned() == before


def test_an_ordinary_site_gets_no_results_to_click(desk):
    tab = desk.open(PROBE, document("<p>Probing"))
    tab.evaluate(
        f"""async result => {{
          const port = await ({CONNECT})('results');
          port.postMessage({{url: location.href, results: [result]}});
        }}""",
        {"url": SOFTWARE[0].url, "title": SOFTWARE[0].title},
    )
    results = frame(tab, "results")
    results.get_by_text("not answering").wait_for()
    assert results.locator("a[href]").count() == 0
