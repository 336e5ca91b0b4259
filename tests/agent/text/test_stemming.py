import subprocess
import sys

import pytest

from agent.text import stemming

COMPARISON = """
from agent.text.stemming import _SNOWBALL_NAMES, stem

words = ["running", "häusern", "nationales", "книгами", "المكتبات"]
ours = {language: [stem(word, language) for word in words] for language in _SNOWBALL_NAMES}

import nltk

for language, name in _SNOWBALL_NAMES.items():
    assert ours[language] == [nltk.SnowballStemmer(name).stem(word) for word in words], name
print(nltk.edit_distance("rye", "dye"))
"""


def test_nltk_is_the_real_package_after_stemming_and_gives_the_same_stems():
    assert subprocess.check_output([sys.executable, "-c", COMPARISON], text=True) == "1\n"


def test_a_module_that_nltk_no_longer_has_is_named():
    with pytest.raises(ImportError, match=r"no module nltk\.stem\.moved"):
        stemming._load("nltk.stem.moved")
