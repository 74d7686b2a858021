"""A BERT or RoBERTa encoder as an int8 ONNX graph, built straight from its weights.

The graph takes one unpadded text, so it needs no attention mask. It gives a classifier's logits, or else every token's
last hidden state. Each weight matrix is quantized per column here, and activations are quantized as they are run.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

FUSED = "com.microsoft"
# Processors without VNNI add pairs of products in 16 bits, which the full range of int8 would overflow.
WEIGHT_RANGE = 63


class Encoder:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        family = config["model_type"]
        if family not in {"bert", "roberta", "xlm-roberta"} or config["hidden_act"] != "gelu":
            raise ValueError(f"it is {family}, and only BERT and RoBERTa models with GELU need no ONNX file")
        self._config = config
        self._weights = {name.removeprefix("bert.").removeprefix("roberta."): array for name, array in weights.items()}
        self._first_position: int = 0 if family == "bert" else config["pad_token_id"] + 1
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    @property
    def max_tokens(self) -> int:
        return int(self._config["max_position_embeddings"]) - self._first_position

    @property
    def labels(self) -> tuple[str, ...]:
        if not any(name.startswith("classifier.") for name in self._weights):
            return ()
        names = self._config["id2label"]
        return tuple(names[str(index)].lower() for index in range(len(names)))

    def build(self) -> ModelProto:
        state = self._embeddings()
        layers = self._config["num_hidden_layers"]
        for layer in range(layers):
            # A classifier reads only the first token, so its last layer can skip the others.
            wanted = self._first_token(state) if self.labels and layer == layers - 1 else state
            state = self._layer(wanted, state, f"encoder.layer.{layer}")
        result = self._classifier(state) if self.labels else state
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("ids", "types", "positions")
        ]
        outputs = [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _embeddings(self) -> str:
        words = self._lookup("word", "ids")
        types = self._lookup("token_type", "types")
        positions = self._lookup("position", "positions", first=self._first_position)
        return self._normalized(self._op("Add", words, types), positions, "embeddings.LayerNorm")

    def _lookup(self, table: str, indexes: str, *, first: int = 0) -> str:
        rows = self._weights[f"embeddings.{table}_embeddings.weight"][first:].astype(np.float16)
        return self._op("Cast", self._op("Gather", self._constant(rows), indexes), to=TensorProto.FLOAT)

    def _layer(self, state: str, context: str, name: str) -> str:
        heads = self._attention(state, context, f"{name}.attention.self")
        attended = self._dense(heads, f"{name}.attention.output.dense")
        state = self._normalized(attended, state, f"{name}.attention.output.LayerNorm")
        widened = self._op("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=FUSED)
        return self._normalized(self._dense(widened, f"{name}.output.dense"), state, f"{name}.output.LayerNorm")

    def _attention(self, state: str, context: str, name: str) -> str:
        sources = {"query": state, "key": context, "value": context}
        projections = (self._dense(source, f"{name}.{role}") for role, source in sources.items())
        return self._op("MultiHeadAttention", *projections, domain=FUSED, num_heads=self._config["num_attention_heads"])

    def _first_token(self, state: str) -> str:
        return self._op("Gather", state, self._constant(np.array([0], np.int64)), axis=1)

    def _classifier(self, state: str) -> str:
        is_roberta = "classifier.out_proj.weight" in self._weights
        pooler, head = ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
        first_token = self._op("Flatten", self._first_token(state))
        pooled = self._op("Tanh", self._op("Gemm", first_token, *self._parameters(pooler), transB=1))
        return self._op("Gemm", pooled, *self._parameters(head), transB=1)

    def _dense(self, state: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"].astype(np.float32).T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_RANGE
        quantized = self._constant(np.rint(matrix / scales).astype(np.int8))
        inputs = state, quantized, self._constant(scales), "", self._floats(f"{name}.bias")
        return self._op("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def _normalized(self, state: str, residual: str, name: str) -> str:
        inputs = self._op("Add", state, residual), *self._parameters(name)
        return self._op("LayerNormalization", *inputs, epsilon=self._config["layer_norm_eps"])

    def _parameters(self, name: str) -> tuple[str, str]:
        return self._floats(f"{name}.weight"), self._floats(f"{name}.bias")

    def _floats(self, name: str) -> str:
        return self._constant(self._weights[name].astype(np.float32))

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name
