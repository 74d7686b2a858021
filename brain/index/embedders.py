"""The embedder that a name in the index stands for, whether it runs here or on a server."""

from brain import inference
from brain.errors import Unavailable
from brain.inference.downloads import PATIENCE_SECONDS, obtain
from brain.inference.endpoints import EndpointEmbedder
from brain.settings import MULTILINGUAL_EMBEDDER
from brain.store.embedding_models import is_endpoint

AnyEmbedder = inference.Embedder | EndpointEmbedder


def load_embedder(name: str, patience: float | None = PATIENCE_SECONDS) -> AnyEmbedder:
    """`patience` is how long to wait for the multilingual model's download. None waits for its end."""
    if is_endpoint(name):
        return EndpointEmbedder(name)
    if name == MULTILINGUAL_EMBEDDER and not obtain(name, patience):
        raise Unavailable(f"The model {name} has not been downloaded; `brain prepare` fetches it.")
    return inference.embedder(name)


def may_be_absent(name: str) -> bool:
    """Whether work goes on without the model, and leaves its vectors for later."""
    return is_endpoint(name) or name == MULTILINGUAL_EMBEDDER
