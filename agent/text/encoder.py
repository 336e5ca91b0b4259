"""Runs a sentence model."""

import os

import numpy as np
from numpy.typing import NDArray

from agent.errors import Failure
from agent.text.model import ModelFiles

type Vector = NDArray[np.float32]

MAX_TOKENS = 256  # What the MiniLM models were made for.


def unit(vectors: NDArray[np.floating]) -> Vector:
    """A vector, or each row, scaled to length 1. Zero stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


class Encoder:
    """A loaded model. Threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or importing it reports to Microsoft.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The other cores are the browser's.
        options.enable_cpu_mem_arena = False  # An arena never gives its peak back.
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(files.tokenizer)
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has a base class for its errors.
            raise Failure(
                f"The model in {files.tokenizer.parent} cannot be read; "
                "delete it to download it again, or change profile.model."
            ) from error
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._inputs = [given.name for given in self._session.get_inputs()]

    def encode(self, text: str) -> Vector:
        """The mean of the text's token vectors.

        Texts go through one at a time: an eight-bit model scales a batch as a whole, so that a
        text's vector would depend on its company.
        """
        text = text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return unit(tokens[0].mean(axis=0))
