"""From a published model to the files that are run: the graph, its weights, the tokenizer and a manifest.

A model's own ONNX file is used where it has one. The default models are always built from their weights, because
stored vectors, fitted heads and thresholds all come from those graphs.
"""

import json
import re
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import save_model
from onnx.checker import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from brain.errors import Unavailable
from brain.inference.deberta import DEBERTA, DebertaEncoder
from brain.inference.exports import Export
from brain.inference.graph import Encoder
from brain.inference.manifest import Manifest
from brain.settings import ANSWER_CHECKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER, Settings

REQUIRED = ("config.json", "tokenizer.json")
WEIGHTS = "model.safetensors"
EXPORTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
OPTIONAL = ("README.md", "1_Pooling/config.json", "config_sentence_transformers.json")


def fetch(name: str, scratch: Path) -> Path:
    """The folder that holds the model's published files."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        raise Unavailable(f"The model {name} is neither a folder nor a Hugging Face name.")
    return _download(name, scratch)


def _download(name: str, scratch: Path) -> Path:
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    print(f"Downloading the model {name} from Hugging Face (once).", file=sys.stderr, flush=True)
    try:
        with disable_progress_bars():
            export = None if _is_default(name) else _first_export(list_repo_files(name))
            weights = f"{export}*" if export else WEIGHTS  # a large export keeps its weights in a file beside it
            return Path(snapshot_download(name, allow_patterns=[*REQUIRED, *OPTIONAL, weights], local_dir=scratch))
    except Exception as error:  # the hub passes on the errors of its transports, which share no base class
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        remedy = "Check the name and the connection, or name a folder that holds the model."
        raise Unavailable(f"Cannot download the model {name}: {cause} {remedy}") from error


def _is_default(name: str) -> bool:
    defaults = [field.default for field in Settings.model_fields.values()]
    return name in [*defaults, ANSWER_CHECKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER]


def _first_export(files: Collection[str]) -> str | None:
    return next((file for file in EXPORTS if file in files), None)


def convert(name: str, source: Path, target: Path) -> None:
    export = _first_export([file for file in EXPORTS if (source / file).is_file()])
    if missing := [file for file in (*REQUIRED, export or WEIGHTS) if not (source / file).is_file()]:
        raise Unavailable(f"The model {name} lacks {', '.join(missing)}.")
    try:
        config = _json(source / "config.json")
        family = DebertaEncoder if config.get("model_type") == DEBERTA else Encoder
        encoder = Export(config, source / export) if export else family(config, load_file(source / WEIGHTS))
        model = encoder.build()
        manifest = _manifest(name, source, encoder)
    except KeyError as error:
        raise Unavailable(f"Cannot use the model {name}: it has no {error}.") from error
    except (SafetensorError, DecodeError, ValidationError, TypeError, ValueError) as error:
        raise Unavailable(f"Cannot use the model {name}: {error}.") from error
    target.mkdir()
    # Weights in a file of their own are mapped into memory, so that processes share them.
    save_model(model, target / "model.onnx", save_as_external_data=True, location="weights.bin")
    for weights in target.glob("weights.bin"):  # ONNX makes it private, and a cache may be shared
        shutil.copymode(target / "model.onnx", weights)
    (target / "manifest.json").write_text(manifest.model_dump_json())
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _manifest(name: str, source: Path, encoder: Encoder | Export) -> Manifest:
    prompts = _json(source / "config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()) and _is_e5(name, source):
        prompts = {"query": "query: ", "passage": "passage: "}
    pooling = _json(source / "1_Pooling/config.json")
    return Manifest(
        max_tokens=encoder.max_tokens,
        labels=encoder.labels,
        pools_first_token=pooling.get("pooling_mode_cls_token", False),
        pools_last_token=pooling.get("pooling_mode_lasttoken", False),
        query_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("passage") or prompts.get("document", ""),
    )


def _is_e5(name: str, source: Path) -> bool:
    """The E5 family states its prefixes only in its model card, which a copy in a folder may have lost."""
    card = source / "README.md"
    is_named_e5 = bool(re.search(r"\be5\b", Path(name).name, re.IGNORECASE))
    return is_named_e5 or (card.is_file() and b'"passage: "' in card.read_bytes())


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
