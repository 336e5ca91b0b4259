from agent.features.search.pacing import Pace


def test_a_burst_goes_at_once_and_the_rest_at_the_interval():
    pace = Pace(interval=5, burst=3)
    assert [pace.reserve(0, patience=5) for _ in range(5)] == [0, 0, 0, 5, None]
    assert pace.reserve(10, patience=5) == 0


def test_the_burst_comes_back_after_a_quiet_time():
    pace = Pace(interval=5, burst=3)
    waits = [pace.reserve(now, patience=0) for now in (0, 0, 0, 900, 900, 900, 900)]
    assert waits == [0, 0, 0, 0, 0, 0, None]
