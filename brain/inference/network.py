"""A converted model, ready to run from any thread.

One text is run at a time: int8 scales are taken from the whole input, so in a batch a result would depend on its
neighbours. A run uses only its caller's thread, so there is no pool for a fork to lose.
"""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from brain.errors import Unavailable
from brain.inference.cache import converted
from brain.inference.manifest import INPUTS, Manifest

CHARACTERS_PER_TOKEN = 32  # a generous bound, which spares tokenizing megabytes only to cut them off
GPU_PROVIDER = "CUDAExecutionProvider"
FINISHED_OUTPUTS = ("sentence_embedding", "logits")


class Network:
    def __init__(self, name: str) -> None:
        folder = converted(name)
        try:
            self.manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self._session = _gpu_session(folder / "model.onnx") or _session(folder / "model.onnx")
        except Exception as error:  # neither library has an error class of its own to catch
            raise Unavailable(f"Cannot load the model {name}: {error}. Delete {folder} to fetch it again.") from error
        self._inputs = {tensor.name: _type_of(tensor.type) for tensor in self._session.get_inputs()}
        outputs = [tensor.name for tensor in self._session.get_outputs()]
        self._output = next((name for name in FINISHED_OUTPUTS if name in outputs), outputs[0])

    def count_tokens(self, text: str) -> int:
        encoding = self._tokenizer.encode(
            _encodable(text), add_special_tokens=False, encode_special_tokens=True, truncation=None, padding=None
        )
        return len(encoding)

    def run(self, first: str, second: str | None = None) -> NDArray[np.float32]:
        """The output for a text or a pair. What does not fit is cut from the end of the longer one."""
        limit = self.manifest.max_tokens
        texts = [_encodable(text[: limit * CHARACTERS_PER_TOKEN]) for text in (first, second) if text is not None]
        encoding = self._tokenizer.encode(
            texts[0] if second is None else (texts[0], texts[1]),
            encode_special_tokens=True,
            truncation=Truncation(limit, strategy="longest_first"),
            padding=None,
        )
        rows = {
            "ids": encoding.ids,
            "types": encoding.type_ids,
            "positions": range(len(encoding)),
            "mask": [1] * len(encoding),
        }
        inputs = {name: np.array([rows[INPUTS[name]]], kind) for name, kind in self._inputs.items()}
        (output,) = self._session.run([self._output], inputs)
        return np.asarray(output[0], np.float32)


def _gpu_session(path: Path) -> onnxruntime.InferenceSession | None:
    if GPU_PROVIDER not in onnxruntime.get_available_providers():
        return None
    from brain.inference import gpu  # it imports onnx, which running on the processor does without

    return gpu.open_session(path, GPU_PROVIDER)


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # it would keep the memory of the busiest moment for good
    options.log_severity_level = 3
    slower = ["SkipLayerNormFusion"]  # the fused operator takes four times as long as its two halves
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"], disabled_optimizers=slower)


def _type_of(tensor_type: str) -> type[np.integer]:
    return np.int32 if tensor_type == "tensor(int32)" else np.int64


def _encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()
