import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors.numpy import save_file

from brain.errors import Unavailable
from brain.inference import Reranker, cache, embedder
from brain.settings import Settings, settings

WIDTH = 8


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A BERT with no layers, in a folder, and an empty cache."""
    model = tmp_path / "tiny"
    model.mkdir()
    (model / "tokenizer.json").write_bytes((cache.converted(settings().embedder) / "tokenizer.json").read_bytes())
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0}
    (model / "config.json").write_text(json.dumps(config | {"max_position_embeddings": 16, "layer_norm_eps": 1e-12}))
    write_weights(model, seed=0)
    monkeypatch.setattr(cache, "settings", lambda: Settings(cache=tmp_path / "cache"))
    return model


def write_weights(model, *, seed):
    random = np.random.default_rng(seed)
    rows = {"word": 30522, "position": 16, "token_type": 2}
    shapes = {f"{name}_embeddings.weight": (count, WIDTH) for name, count in rows.items()}
    shapes |= {"LayerNorm.weight": WIDTH, "LayerNorm.bias": WIDTH}
    weights = {f"embeddings.{name}": random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, model / "model.safetensors")


def cached_folders(folder):
    return [path for path in (folder.parent / "cache/models").iterdir() if path.is_dir()]


def test_a_model_loads_from_a_folder(folder):
    assert embedder(str(folder)).embed_passage("word " * 100).shape == (WIDTH,)


def export(folder, *, inputs=("input_ids", "attention_mask"), output="last_hidden_state", width=WIDTH, **config):
    """Gives the folder an ONNX file that looks up each token's row in a table, and returns the table."""
    table = np.random.default_rng(2).normal(size=(30522, width)).astype(np.float32)
    nodes = [helper.make_node("Gather", ["table", inputs[0]], ["rows"])]
    if output == "last_hidden_state":
        nodes.append(helper.make_node("Identity", ["rows"], [output]))
    else:
        nodes.append(helper.make_node("ReduceMax", ["rows"], [output], axes=[1], keepdims=0))
    given = [helper.make_tensor_value_info(name, TensorProto.INT32, ["texts", "tokens"]) for name in inputs]
    result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "tiny", given, [result], [numpy_helper.from_array(table, "table")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "onnx").mkdir()
    save_model(model, folder / "onnx/model.onnx", save_as_external_data=True, location="model.onnx_data")
    (folder / "config.json").write_text(json.dumps({"model_type": "unheard-of"} | config))
    return table


HELLO = [101, 7592, 102]


@pytest.mark.parametrize(("output", "pool"), [("last_hidden_state", np.mean), ("sentence_embedding", np.max)])
def test_an_embedder_of_any_architecture_runs_from_its_own_onnx_file(folder, output, pool):
    expected = pool(export(folder, output=output)[HELLO], axis=0)
    assert embedder(str(folder)).embed_passage("hello") == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)


def test_a_reranker_runs_from_its_own_onnx_file_without_other_weights(folder):
    (folder / "model.safetensors").unlink()
    table = export(folder, output="logits", width=1, architectures=["XForSequenceClassification"], id2label={0: "a"})
    assert Reranker(str(folder)).score("hello", "hello") == pytest.approx(table[HELLO].max())


def test_racing_first_uses_leave_one_whole_model(folder):
    with ThreadPoolExecutor(4) as pool:
        [target] = set(pool.map(cache.converted, [str(folder)] * 4))
    assert cached_folders(folder) == [target]
    assert {path.name for path in target.iterdir()} == {"manifest.json", "model.onnx", "weights.bin", "tokenizer.json"}


def test_new_weights_in_the_same_folder_are_converted_again(folder):
    before = cache.converted(str(folder))
    write_weights(folder, seed=1)
    os.utime(folder / "model.safetensors", (1, 1))
    assert cache.converted(str(folder)) != before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "Cannot use the model"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "t5"}'), "only BERT and RoBERTa"),
        (lambda folder: (folder / "model.onnx").write_bytes(b"cut"), "Cannot use the model.*parsing"),
        (lambda folder: export(folder, inputs=["input_ids", "past_key_values"]), "needs past_key_values"),
        (lambda folder: export(folder, inputs=["pixel_values"]), "does not take input_ids"),
    ],
)
def test_a_bad_model_names_the_cause_and_leaves_nothing(folder, damage, cause):
    damage(folder)
    with pytest.raises(Unavailable, match=cause):
        embedder(str(folder))
    assert cached_folders(folder) == []


def test_a_missing_folder_is_not_looked_for_online(folder):
    with pytest.raises(Unavailable, match="neither a folder nor a Hugging Face name"):
        embedder(str(folder / "absent"))


def test_preparing_cached_models_imports_nothing_heavy_and_telemetry_is_off():
    cache.prepare()
    script = (
        "import os, sys; from brain.inference import prepare; prepare();"
        "print(sorted({'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules)),"
        "os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'])"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == ("[] 1 1\n", "")
