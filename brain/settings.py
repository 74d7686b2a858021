"""What a server or worker reads from `BRAIN_*` environment variables. `docs/settings.md` explains each."""

from functools import cache
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from brain.errors import Invalid


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BRAIN_", env_ignore_empty=True, frozen=True)

    database_url: str | None = None
    redis_url: str | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("company-brain"))
    sources: Path | None = None

    embedder: str = "intfloat/e5-small-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    entailer: str = "cross-encoder/nli-MiniLM2-L6-H768"
    stemmer: str = "english"


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"BRAIN_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise Invalid("; ".join(problems)) from None
