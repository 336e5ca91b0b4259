"""A page of our own tries, with all that scripts can do, to learn the profile or to change it."""

import pytest

from tests.browser.browsing import desk_in, document, frame, links_to, marks, wait
from tests.support.pages import BAKING, SOFTWARE

PROBE = "https://probe.example/"
READ = [article.mirrored for article in SOFTWARE]

# Runs before anything else that the page does, and notes whatever reaches it from our side.
LISTENING = """<script>
  const heard = [], roots = [];
  addEventListener('message', event => heard.push(event.data));
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    roots.push(attach.call(this, options));
    return roots.at(-1);
  };
  const Channel = MessageChannel;
  MessageChannel = function () {
    const channel = new Channel();
    channel.port1.addEventListener('message', event => heard.push(event.data));
    return channel;
  };
  new PerformanceObserver(list => heard.push('shift')).observe({type: 'layout-shift'});
</script>"""

ALL_THAT_SHOWS = """() => {
  const attempt = read => { try { return read() } catch (error) { return error.name } };
  const styleOf = it => [...it.computedStyleMap()].map(String);
  const frames = roots.map(root => root.querySelector('iframe'));
  return {
    heard: heard.map(it => JSON.stringify(it)).sort(),
    markup: [document.documentElement.outerHTML, ...roots.map(root => root.innerHTML)],
    styles: [...document.links, ...frames].map(styleOf),
    boxes: [...document.links, ...frames].map(it => it.getBoundingClientRect().toJSON()),
    hits: [...document.links].map(link => {
      const { x, y } = link.getBoundingClientRect();
      return document.elementsFromPoint(x + 4, y + 4).map(it => it.tagName);
    }),
    size: [document.documentElement.scrollWidth, document.documentElement.scrollHeight],
    highlights: CSS.highlights.size,
    resources: performance.getEntriesByType('resource').filter(it => !it.name.endsWith('.ico'))
      .map(it => [it.name, it.transferSize]).sort(),
    inside: frames.map(({contentWindow: it}) => [attempt(() => it.document.title), it.length]),
    globals: Object.keys(window).filter(name => !name.startsWith('__')),
  };
}"""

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


def test_a_page_is_the_same_to_its_scripts_with_and_without_marks(desk):
    seen = []
    for is_marking in (False, True):
        desk.product.configure({"pages.marks": is_marking})
        with desk.browser.expect_event("requestfinished", lambda it: it.url.endswith("/links")):
            tab = desk.open(PROBE, document(links_to([*SOFTWARE, *BAKING, *READ]), LISTENING))
        wait(tab, lambda tab=tab, wanted=is_marking: bool(marks(tab)) == wanted)
        assert bool(marks(tab, ".read")) == is_marking
        seen.append(tab.evaluate(ALL_THAT_SHOWS))
    assert seen[0] == seen[1]
    assert seen[1]["inside"] == [["SecurityError", 0]] * 2
    assert len(seen[1]["heard"]) == 2
    assert desk.product.home.ui_host not in str(seen)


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
