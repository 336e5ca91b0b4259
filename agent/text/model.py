"""Chooses the sentence model, downloads it once, and finds it on disk afterwards."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.base import config
from agent.base.errors import Failure

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read when the hub client is imported.

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISIONS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

_LONGEST_WAIT = 24 * 3600
_TOKENIZER = "tokenizer.json"
# The multilingual model's 250,000 pieces take 40 MB in this form, and 310 MB in the other.
SENTENCE_PIECES = "sentencepiece.bpe.model"
# Eight-bit weights first, under the names that Transformers.js and Sentence Transformers give
# them: they are a quarter of the size. The "avx2" file runs on any processor.
_NETWORKS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
)


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    network: Path


def name_of(settings: config.Profile) -> str:
    """The hub name or folder of the model that the settings ask for."""
    return settings.model or (ENGLISH if set(settings.languages) <= {"en"} else MULTILINGUAL)


def locate(settings: config.Profile) -> ModelFiles | None:
    """The model's files, if they are on disk. The hub is not asked."""
    name = name_of(settings)
    tokenizer, network = (
        next(filter(None, (_on_disk(name, file) for file in choices)), None)
        for choices in (_tokenizers(name), _NETWORKS)
    )
    return ModelFiles(tokenizer, network) if tokenizer and network else None


def is_ready(settings: config.Profile) -> bool:
    return locate(settings) is not None


def download(settings: config.Profile) -> None:
    """Fetches the model into the Hugging Face cache, with progress, unless it is on disk."""
    if is_ready(settings):
        return
    name = name_of(settings)
    if folder_of(name) or not all(
        any(fetch(name, file) for file in choices) for choices in (_NETWORKS, _tokenizers(name))
    ):
        raise incomplete(name)


def incomplete(name: str) -> Failure:
    return Failure(
        f"The model {name} lacks {_TOKENIZER} or an ONNX file such as onnx/model.onnx; "
        "set profile.model to one that has both."
    )


def _tokenizers(name: str) -> tuple[str, ...]:
    """The tokenizer files to try. Other models' SentencePiece files may use different ids."""
    return (SENTENCE_PIECES, _TOKENIZER) if name == MULTILINGUAL else (_TOKENIZER,)


def folder_of(name: str) -> Path | None:
    path = Path(name).expanduser()
    return path if path.is_absolute() or path.is_dir() else None


def _on_disk(name: str, file: str) -> Path | None:
    if folder := folder_of(name):
        return folder / file if (folder / file).is_file() else None

    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # Not a hub name, which download() reports.
        cached = try_to_load_from_cache(name, file, revision=_REVISIONS.get(name))
        if isinstance(cached, str):
            return Path(cached)
    return None


def fetch(name: str, file: str) -> Path | None:
    """Downloads one file. None if the model has no such file."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # People set this to a huge number to mean "never", which overflows the hub client's sockets.
    wait = constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    revision = _REVISIONS.get(name)
    try:
        # Ask for the metadata first: offline it fails at once, while a download retries for 30 s.
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=wait)
        return Path(hf_hub_download(name, file, revision=revision))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # The hub client lets its transport's own errors through.
        raise Failure(
            f"The model {name} could not be downloaded from the Hugging Face hub "
            f"({type(error).__name__}); check the connection and profile.model."
        ) from error
