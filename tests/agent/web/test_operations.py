import pytest

PATHS = ["/api/operations/data.forget", "/bridge/open", "/bridge/report", "/bridge/links"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("depth", [500, 50_000, 1_000_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deeply_nested_json_is_refused(ui, path, depth, opening, closing):
    body = f'{{"url": {opening * depth}0{closing * depth}}}'
    answer = ui.post(path, content=body, headers={"Accept": "application/json"})
    assert answer.status_code == 400
    assert answer.json()["error"]


@pytest.mark.parametrize(
    ("part", "count", "problem"), [("{},", 200_000, "too many"), ("0,", 9_000_000, "larger")]
)
def test_arguments_that_would_fill_the_memory_are_refused(ui, part, count, problem):
    body = f'{{"url": [{part * count}0]}}'
    answer = ui.post(PATHS[0], content=body, headers={"Accept": "application/json"})
    assert problem in answer.json()["error"]
