import pytest

from agent.base.errors import Failure
from agent.text import model, tokens

TEXTS = [
    "",
    "Grüße aus Köln",
    "图书馆几点开门？",
    "a\tb\nc  ﬁ",
    "an unknown \U0001fae0 sign",
    "long " * 400,
]


@pytest.fixture(scope="module")
def forms():
    files = (model.SENTENCE_PIECES, "tokenizer.json")
    try:
        paths = [model.fetch(model.MULTILINGUAL, file) for file in files]
    except Failure:
        pytest.skip("needs the multilingual model's two tokenizers from the hub")
    return [tokens.load(path) for path in paths]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_the_pieces_give_the_numbers_that_the_models_own_tokenizer_does(forms, text):
    from_pieces, from_json = forms
    assert from_pieces(text) == from_json(text)
