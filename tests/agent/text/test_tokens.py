from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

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
        paths = [hf_hub_download(model.MULTILINGUAL, file) for file in files]
    except OSError:
        pytest.skip("needs the multilingual model's two tokenizers from the hub")
    return [tokens.load(Path(path)) for path in paths]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_the_pieces_give_the_numbers_that_the_models_own_tokenizer_does(forms, text):
    from_pieces, from_json = forms
    assert from_pieces(text) == from_json(text)
