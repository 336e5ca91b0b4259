"""The words that are one slip of the keys away from a typed one."""

import string

_ALPHABETS = (
    string.ascii_lowercase,
    "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїє",
    "αβγδεζηθικλμνξοπρστυφχψως",
)


def one_edit_from(word: str) -> list[str]:
    """Every spelling with a letter dropped, added, replaced, or swapped with the next.

    Asking the index about these spares a word list, which would have to follow forgetting too.

    >>> {"form", "fro", "frome", "frog"} <= set(one_edit_from("from"))
    True
    """
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), "")
    edits = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return sorted(edits - {word})
