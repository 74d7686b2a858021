import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from brain.errors import Unavailable
from brain.inference import cache, embedder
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
