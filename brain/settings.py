"""What a server or worker reads from `BRAIN_*` environment variables. `docs/reference/settings.md` has each."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_cache_path
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from brain.errors import Invalid
from policies.facts import Classification

ENGLISH = "en"  # the language of the default models
DEFAULT_EMBEDDER = "intfloat/e5-small-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENGLISH_JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
ANSWER_CHECKER = "cross-encoder/qnli-distilroberta-base"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
ENDPOINT_PREFIX = "endpoint:"  # marks the name of an embedder that BRAIN_EMBEDDING_URL serves


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BRAIN_", env_ignore_empty=True, frozen=True)

    database_url: str | None = None
    redis_url: str | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("company-brain"))
    sources: Path | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    workers: PositiveInt = min(os.cpu_count() or 1, 8)

    public_url: str | None = None
    allowed_hosts: CommaSeparated = []
    rate_limit: PositiveInt = 3000
    secret_key: SecretStr | None = Field(None, min_length=32)

    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_domains: CommaSeparated = []
    oidc_tenants: CommaSeparated = []
    oidc_user_claim: str = "email"
    oidc_groups_claim: str = "groups"
    oidc_groups: dict[str, str] = {}

    embedder: str = DEFAULT_EMBEDDER
    reranker: str = DEFAULT_RERANKER
    entailer: str = "cross-encoder/nli-MiniLM2-L6-H768"
    judge: str = ENGLISH_JUDGE
    stemmer: str = "english"
    sieve_threshold: float | None = None

    embedding_url: str | None = None
    embedding_model: str | None = None
    embedding_api_key: SecretStr | None = None
    reranking_url: str | None = None
    reranking_model: str | None = None
    reranking_api_key: SecretStr | None = None

    llm_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_ceiling: Classification = Classification.INTERNAL

    parser_seconds: PositiveFloat = 600
    parser_megabytes: PositiveInt = 3072
    query_seconds: PositiveFloat = 10
    table_megabytes: PositiveInt = 256
    quote_seconds: PositiveInt = 3600
    watch_seconds: PositiveFloat = 30
    sync_seconds: PositiveFloat = 300
    permission_seconds: PositiveFloat = 120
    withhold_seconds: PositiveFloat = 3600
    fetch_seconds: PositiveFloat = 5
    buffer_seconds: PositiveInt = 86_400

    @property
    def has_model_server(self) -> bool:
        return bool(self.embedding_url or self.reranking_url)

    @property
    def sendable(self) -> list[Classification]:
        """The classifications whose text may be sent to a model's server."""
        return [level for level in Classification if level.level <= self.llm_ceiling.level]

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if self.oidc_issuer and not self.oidc_audience:
            raise Invalid("set BRAIN_OIDC_AUDIENCE too, or tokens meant for other applications would be accepted")
        if self.llm_url and not self.llm_model:
            raise Invalid("set BRAIN_LLM_MODEL too, to a model that BRAIN_LLM_URL serves")
        if bool(self.embedding_url) != bool(self.embedding_model):
            raise Invalid("set both BRAIN_EMBEDDING_URL and BRAIN_EMBEDDING_MODEL, a model that it serves")
        return self


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"BRAIN_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise Invalid("; ".join(problems)) from None
