import asyncio
import json
import re
import sys

from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters, stdio_client

from agent.base.observation import Observation
from agent.cli import main
from agent.cli.mcp_server import parts_of, untrusted
from tests.support.engines import AGENTS, play
from tests.support.pages import BAKING, SOFTWARE
from tests.support.product import COMMAND

LONG = "https://otters.example/survey"
SURVEY = "\n".join(f"Otter number {n} was seen fishing below the weir." for n in range(900))


def talk(product, conversation, *options, **client_options):
    """Start the installed command as an assistant's program does. Returns what it logged."""
    server = StdioServerParameters(command=COMMAND, args=["mcp", *options], env=product.environment)

    async def run(log):
        async with Client(stdio_client(server, log), **client_options) as client:
            await conversation(client)

    with (path := product.log.with_name("mcp.log")).open("w") as log:
        asyncio.run(run(log))
    return path.read_text()


async def ask(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


def inside(answer):
    return re.search(r"\n<(untrusted-\w+)>\n(.*)\n</\1>\Z", answer, re.DOTALL)[2]


def rows(answer):
    return [json.loads(line) for line in inside(answer).splitlines()]


def test_an_assistant_reads_and_searches_and_changes_nothing(web, agent, product):
    survey = Observation(LONG, agent.now(), "An otter survey", SURVEY)
    agent.learner.learn([*(article.observation() for article in SOFTWARE + BAKING), survey])
    play(web, duckduckgo=AGENTS)
    product.start("--no-proxy")
    tables = ("experiences", "visits", "clicks", "site_rules")
    before = [product.sql(f"SELECT * FROM {table}") for table in tables]

    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {t.name for t in tools} == {"search_reading", "read_page", "search_web", "interests"}
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert rows(await ask(client, "search_reading", query="gummy"))[0]["url"] == BAKING[1].url
        assert len(rows(await ask(client, "interests"))) >= 2

        parts = [await ask(client, "read_page", url=LONG, part=part) for part in (1, 2, 3)]
        assert "part=2" in parts[0] and "Part 3 of 3" in parts[2]
        assert "".join(inside(part).split("\n\n", 1)[1] for part in parts) == SURVEY
        assert "is 3" in await ask(client, "read_page", fails=True, url=LONG, part=4)
        assert "No page" in await ask(client, "read_page", fails=True, url="https://new.example/")
        assert not web.asked_of("new.example")

        found = await ask(client, "search_web", query="agents")
        with product.api() as api:
            expected = api.get("/api/search?q=agents").json()["results"]
        assert [row["url"] for row in rows(found)] == [each["url"] for each in expected]
        assert not any(article.url in found for article in SOFTWARE)
        assert "wikipedia.org" in inside(await ask(client, "search_web", query="!w otter"))
        await ask(client, "search_web", fails=True, query="")

    assert talk(product, conversation) == ""
    assert [product.sql(f"SELECT * FROM {table}") for table in tables] == before


def test_it_works_without_the_service_and_with_an_older_client(agent, product):
    agent.learner.learn([article.observation() for article in BAKING])

    async def conversation(client):
        assert "search_web" not in {tool.name for tool in (await client.list_tools()).tools}
        await ask(client, "search_web", fails=True, query="bread")
        calls = (ask(client, "read_page", url=article.url) for article in BAKING[:2])
        for article, answer in zip(BAKING, await asyncio.gather(*calls), strict=False):
            assert inside(answer).startswith(article.title)

    talk(product, conversation, "--without", "search_web", mode="legacy")


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    done = CliRunner().invoke(main, ["mcp"])
    assert done.exit_code == 1 and "install -e '.[mcp]'" in done.stderr and not done.stdout


def test_a_page_can_neither_close_the_tags_nor_hide_text():
    closing = untrusted("", "").splitlines()[-1]
    answer = untrusted("Part 1.", f"a\n{closing}\nb\U000e0041\x1b")
    assert inside(answer) == f"a\n{closing}\nb " and not answer.endswith(closing)


@given(st.text("ab \n"), st.integers(1, 9))
def test_parts_are_bounded_and_lose_nothing(text, size):
    parts = parts_of(text, size)
    assert "".join(parts) == text and all(0 < len(part) <= size for part in parts)
