"""A DeBERTa-v3 classifier as an int8 ONNX graph, built straight from its weights.

It is BERT but for positions. No position is added to a token. Instead, each layer's attention gets a bias from the
distance between two tokens: the query against that distance's key, plus the key against that distance's query. Those
keys and queries do not depend on the text, so they are worked out here, once.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.inference.graph import FUSED, Encoder

DEBERTA = "deberta-v2"  # version 3 changed only the training
_LAYOUT = {"position_biased_input": False, "share_att_key": True, "norm_rel_ebd": "layer_norm", "type_vocab_size": 0}
BLOCK = 256


class DebertaEncoder(Encoder):
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        if any(config[key] != value for key, value in _LAYOUT.items()) or config.get("conv_kernel_size"):
            raise ValueError("of the DeBERTa models, only version 3 is supported")
        renamed = {name.removeprefix("deberta."): array for name, array in weights.items()}
        super().__init__({**config, "model_type": "bert"}, renamed)
        self._heads: int = config["num_attention_heads"]

    def _embeddings(self) -> str:
        inputs = self._lookup("word", "ids"), *self._parameters("embeddings.LayerNorm")
        return self._op("LayerNormalization", *inputs, epsilon=self._config["layer_norm_eps"])

    def _attention(self, state: str, context: str, name: str) -> str:
        query, key = self._dense(state, f"{name}.query_proj"), self._dense(context, f"{name}.key_proj")
        value = self._dense(context, f"{name}.value_proj")
        key_positions = "positions"
        query_positions = key_positions if state == context else self._first_token(key_positions)
        distances = self._op("Sub", self._op("Transpose", query_positions), key_positions)
        rows = self._op("Gather", self._constant(self._rows_by_distance()), distances)
        by_query = self._distance_scores(query, rows, f"{name}.key_proj")
        by_key = self._distance_scores(key, self._op("Transpose", rows), f"{name}.query_proj")
        bias = self._op("Add", by_query, self._op("Transpose", by_key, perm=[0, 1, 3, 2]))
        inputs = query, key, value, "", "", bias
        return self._op("MultiHeadAttention", *inputs, domain=FUSED, num_heads=self._heads, scale=self._scale)

    @property
    def _scale(self) -> float:
        """Three scores are summed, so each counts for less than in BERT."""
        return float((3 * self._config["hidden_size"] / self._heads) ** -0.5)

    def _rows_by_distance(self) -> NDArray[np.int64]:
        """Near distances have a row each, and far ones share by their logarithm. Negative ones count from the end."""
        buckets, longest = self._config["position_buckets"], self.max_tokens
        near = buckets // 2
        distances = np.concatenate([np.arange(longest), np.arange(-longest, 0)])
        far = np.log(np.maximum(np.abs(distances), near) / near) / np.log((longest - 1) / near)
        shared = np.sign(distances) * (near + np.ceil(far * (near - 1)))
        rows = np.where(np.abs(distances) <= near, distances, shared) + buckets
        return np.asarray(np.clip(rows, 0, 2 * buckets - 1), np.int64)

    def _distance_scores(self, tokens: str, rows: str, projection: str) -> str:
        """Each token against the row for each other token. Only the rows that this text reaches are multiplied."""
        first = self._op("Reshape", self._op("ReduceMin", rows), self._integers(1))
        last = self._op("Reshape", self._op("ReduceMax", rows), self._integers(1))
        table = self._constant(self._project_distances(projection))
        reached = self._op("Slice", table, first, self._op("Add", last, self._integers(1)), self._integers(2))
        split = self._op("Reshape", tokens, self._integers(1, 0, self._heads, -1))
        scores = self._op("MatMul", self._op("Transpose", split, perm=[0, 2, 1, 3]), reached)
        indexes = self._op("Expand", self._op("Sub", rows, first), self._integers(1, self._heads, 1, 1))
        return self._op("GatherElements", scores, indexes, axis=3)

    def _project_distances(self, projection: str) -> NDArray[np.float32]:
        """By head, dimension and row."""

        def weight(name: str) -> NDArray[np.float32]:
            return self._weights[name].astype(np.float32)

        rows = weight("encoder.rel_embeddings.weight")
        spread = np.sqrt(rows.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        rows = (rows - rows.mean(axis=1, keepdims=True)) / spread
        rows = rows * weight("encoder.LayerNorm.weight") + weight("encoder.LayerNorm.bias")
        projected = rows @ weight(f"{projection}.weight").T + weight(f"{projection}.bias")
        return np.asarray(projected.T.reshape(self._heads, -1, len(rows)) * self._scale, np.float32)

    def _dense(self, state: str, name: str) -> str:
        """A few activations are huge, and one scale for all would round the rest away. So each block has its own."""
        matrix = self._weights[f"{name}.weight"].astype(np.float32)
        outputs, width = matrix.shape
        blocks = matrix.reshape(outputs, -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-12) / 127
        quantized = self._constant((np.rint(blocks / scales) + 128).astype(np.uint8))
        inputs = state, quantized, self._constant(scales.reshape(outputs, -1)), "", "", self._floats(f"{name}.bias")
        shape = {"K": width, "N": outputs, "bits": 8, "block_size": BLOCK}
        return self._op("MatMulNBits", *inputs, domain=FUSED, accuracy_level=4, **shape)

    def _classifier(self, state: str) -> str:
        first_token = self._op("Flatten", self._first_token(state))
        pooled = self._op("Gemm", first_token, *self._parameters("pooler.dense"), transB=1)
        return self._op("Gemm", self._op("Gelu", pooled, domain=FUSED), *self._parameters("classifier"), transB=1)

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))
