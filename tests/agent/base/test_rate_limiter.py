from agent.base.rate_limiter import RateLimiter


def test_a_burst_goes_at_once_and_the_rest_at_the_interval():
    limiter = RateLimiter(burst=3, interval=5)
    assert [limiter.reserve(0, max_wait=5) for _ in range(5)] == [0, 0, 0, 5, None]
    assert limiter.reserve(10, max_wait=5) == 0


def test_the_burst_comes_back_after_a_quiet_time():
    limiter = RateLimiter(burst=3, interval=5)
    waits = [limiter.reserve(now, max_wait=0) for now in (0, 0, 0, 900, 900, 900, 900)]
    assert waits == [0, 0, 0, 0, 0, 0, None]
