import time

import pytest

from profile_store import experiences
from tests.agent.features.browsing.test_routes import ARTICLE, bridge  # noqa: F401


@pytest.mark.parametrize("offset", [19_800, 0, -28_800, None])
def test_a_visit_keeps_the_zone_of_its_device(bridge, offset):  # noqa: F811
    bridge.serve(ARTICLE.url, ARTICLE.html)
    bridge.call("report", ARTICLE.url, 400, view="a", utc_offset=86_400)
    bridge.read(ARTICLE.url, 60, depth=1, utc_offset=offset)
    with bridge.agent.store.reading() as db:
        [visit] = experiences.visits_to(db, [bridge.learned[ARTICLE.url].id])
    assert visit.utc_offset == (time.localtime(visit.at).tm_gmtoff if offset is None else offset)
