"""A converted model on a GPU."""

from collections.abc import Iterator
from pathlib import Path

import onnxruntime
from onnx import NodeProto, TensorProto, helper, load_model


def open_session(path: Path, provider: str) -> onnxruntime.InferenceSession | None:
    """None if the GPU cannot be used."""
    model = load_model(path, load_external_data=False)
    nodes = [part for node in model.graph.node for part in _dequantize(node)]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(path.parent))
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=[provider])
    # Without a device or its drivers, ONNX Runtime falls back to the processor, where the int8 graph is quicker.
    return session if provider in session.get_providers() else None


def _dequantize(node: NodeProto) -> Iterator[NodeProto]:
    """CUDA has no kernel for the int8 product that `graph` builds, so the same weights are multiplied as floats."""
    match node.op_type, list(node.input), list(node.output):
        case "DynamicQuantizeMatMul", [state, weights, scales, "", bias], [result]:
            yield helper.make_node("Cast", [weights], [f"{result}.floats"], to=TensorProto.FLOAT)
            yield helper.make_node("Mul", [f"{result}.floats", scales], [f"{result}.weights"])
            yield helper.make_node("MatMul", [state, f"{result}.weights"], [f"{result}.product"])
            yield helper.make_node("Add", [f"{result}.product", bias], [result])
        case _:
            yield node
