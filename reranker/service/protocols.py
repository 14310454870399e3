"""Other vendors' protocols: Cohere, Jina, TEI and OpenAI. Unknown fields are ignored."""

import base64
import json
import uuid
from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from reranker.service.texts import TextScorer, checked_texts
from wirecore.errors import InvalidInputError

MAX_TEXTS = 1000


class Rerank(BaseModel):
    query: str
    documents: list[str | dict[str, Any]]
    model: str | None = Field(None, description="A reranker's name. Any other means the default one")
    top_n: int | None = Field(None, ge=1)
    rank_fields: list[str] | None = Field(None, max_length=20)
    return_documents: bool | None = None


class TeiRerank(BaseModel):
    query: str
    texts: list[str]
    model: str | None = None
    top_n: int | None = Field(None, ge=1)
    return_text: bool | None = None


class Embeddings(BaseModel):
    input: str | list[str]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None


def router(scorer: TextScorer) -> APIRouter:
    routes = APIRouter()

    def ranked(request: Rerank | TeiRerank, texts: Sequence[str]) -> list[tuple[int, float]]:
        scores = scorer.scores(request.model, request.query, _counted(texts))
        return sorted(enumerate(scores), key=lambda pair: -pair[1])[: request.top_n]

    def cohere(request: Rerank, with_documents: bool) -> Response:
        texts = [_text_of(document, request.rank_fields) for document in request.documents]
        results = [
            {"index": index, "relevance_score": score}
            | ({"document": {"text": texts[index]}} if with_documents else {})
            for index, score in ranked(request, texts)
        ]
        usage = {"total_tokens": scorer.count_tokens([request.query, *texts])}
        return _json({"id": uuid.uuid4().hex, "model": request.model, "results": results, "usage": usage, "meta": {}})

    @routes.post("/v1/rerank")
    def cohere_v1_and_jina(request: Rerank) -> Response:
        return cohere(request, request.return_documents is not False)

    @routes.post("/v2/rerank")
    def cohere_v2(request: Rerank) -> Response:
        return cohere(request, False)

    @routes.post("/rerank")
    def tei(request: TeiRerank) -> Response:
        return _json(
            [
                {"index": index, "score": score} | ({"text": request.texts[index]} if request.return_text else {})
                for index, score in ranked(request, request.texts)
            ]
        )

    @routes.post("/v1/embeddings", responses={400: {"description": "Refused, in OpenAI's shape"}})
    def openai(request: Embeddings) -> Response:
        try:
            return embeddings(request)
        except InvalidInputError as error:
            # OpenAI's client shows a message only in its own shape.
            return _json({"error": {"message": str(error), "type": "invalid_request_error"}}, 400)

    def embeddings(request: Embeddings) -> Response:
        texts = checked_texts(_counted([request.input] if isinstance(request.input, str) else request.input))
        if not all(map(str.strip, texts)):
            raise InvalidInputError("an input is empty")
        vectors = scorer.encoder.encode(texts).astype("<f4")
        if request.dimensions not in (None, vectors.shape[1]):
            raise InvalidInputError(f"this encoder's vectors have {vectors.shape[1]} dimensions")
        is_packed = request.encoding_format == "base64"
        forms = (base64.b64encode(vector.tobytes()).decode() if is_packed else vector.tolist() for vector in vectors)
        data = [{"object": "embedding", "index": index, "embedding": form} for index, form in enumerate(forms)]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), scorer.count_tokens(texts))
        return _json({"object": "list", "model": scorer.model.name, "data": data, "usage": usage})

    return routes


def _counted(texts: Sequence[str]) -> Sequence[str]:
    if not texts:
        raise InvalidInputError("there are no texts")
    if len(texts) > MAX_TEXTS:
        raise HTTPException(413, f"a request holds at most {MAX_TEXTS:,} texts")
    return texts


def _text_of(document: str | dict[str, Any], fields: Sequence[str] | None) -> str:
    if isinstance(document, str):
        return document
    fields = fields or ("title", "text", "body")
    if not (parts := [document[name] for name in fields if isinstance(document.get(name), str)]):
        raise InvalidInputError(f"a document has no text under {', '.join(fields)[:200]}; name it in rank_fields")
    return "\n\n".join(parts)


def _json(value: object, status: int = 200) -> Response:
    """In ASCII, since a caller's text may hold half a surrogate pair."""
    return Response(json.dumps(value), status, media_type="application/json")
