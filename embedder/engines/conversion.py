"""Converts a sentence-transformers model to ONNX, and keeps the result only if it matches.

Run as a module, in a process of its own, so that the caller never carries torch's memory.
"""

import io
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from sentence_transformers import SentenceTransformer

from embedder.engines import modernbert
from embedder.engines.base import Role
from embedder.engines.onnx_engine import EMBEDDINGS, GRAPH, TOKENIZER, Manifest, OnnxEngine
from embedder.engines.quantize import quantized
from embedder.engines.selection import REFUSAL
from embedder.engines.torch_engine import TorchEngine, load_model
from embedder.probes import probe_sentences
from embedder.vectors import unit
from wirecore.errors import ModelError, first_line

_MEAN_COSINE, _LEAST_COSINE = 0.997, 0.99


def convert(reference: TorchEngine, target: Path) -> None:
    """Writes int8 if that matches the original, else float32. Raises where neither does."""
    if reference.tokenizer is None:
        raise ModelError("it has no fast tokenizer")
    reference.tokenizer.save(str(target / TOKENIZER), pretty=False)
    model = reference.model
    manifest = Manifest("int8", reference.max_tokens, reference.prompts, model.tokenizer.pad_token_id or 0, None, False)
    if _is_plain_modernbert(reference):
        transformer: Any = model[0].auto_model
        config = transformer.config
        weights = {name: tensor.numpy() for name, tensor in transformer.state_dict().items()}
        np.save(target / EMBEDDINGS, weights["embeddings.tok_embeddings.weight"].astype(np.float16))
        graph = modernbert.build_graph(config, weights, reference.max_tokens)
        windowed = config.layer_types[-1] == "sliding_attention"
        manifest = replace(manifest, window_reach=config.local_attention // 2, last_layer_is_windowed=windowed)
    else:
        graph = _exported(model)

    calibration, checks = _probe_texts()
    feed = manifest.feeder(target)
    feeds = (feed([ids]) for ids in manifest.token_ids(reference.tokenizer, calibration, "document"))
    expected = {role: unit(reference.run(texts, role)) for role, texts in checks.items()}
    for precision, candidate in (("int8", quantized(graph, feeds)), ("float32", graph)):
        onnx.save(candidate, target / GRAPH)
        replace(manifest, precision=precision).save(target)
        engine = OnnxEngine(target, threads=1)
        cosines = np.concatenate(
            [(unit(engine.run(texts, role)) * expected[role]).sum(axis=1) for role, texts in checks.items()]
        )
        if cosines.mean() >= _MEAN_COSINE and cosines.min() >= _LEAST_COSINE:
            return
    raise ModelError(f"its converted form differs from the original (cosine {cosines.min():.3f})")


def _probe_texts() -> tuple[list[str], dict[Role, list[str]]]:
    """Texts to calibrate on, and others to check on. Both include long ones."""
    probes = probe_sentences()
    calibration = [text for sentences in probes.values() for text in sentences[:5]]
    unseen = [text for sentences in probes.values() for text in sentences[5:]]
    calibration += [" ".join(probes["en"][:5] + probes["ja"][:5])]
    return calibration, {"query": unseen[::5], "document": [*unseen[1::2], "\n".join(unseen[:20])]}


def _is_plain_modernbert(reference: TorchEngine) -> bool:
    modules: list[Any] = list(reference.model)
    return (
        [type(module).__name__ for module in modules]
        in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and modules[1].pooling_mode == "cls"
        and modernbert.supports(modules[0].auto_model.config)
    )


class _Pipeline(torch.nn.Module):
    """Tokens to the finished vector, through the model's own pooling and dense layers."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        return self.model({"input_ids": input_ids, "attention_mask": attention_mask})["sentence_embedding"]


def _exported(model: SentenceTransformer) -> onnx.ModelProto:
    # With padding in the example, so that the trace keeps the masking.
    example = model.tokenizer(
        ["A short one.", "A somewhat longer example sentence."], padding=True, return_tensors="pt"
    )
    names = ["input_ids", "attention_mask"]
    graph: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Pipeline(model).eval(),
            tuple(example[name] for name in names),
            graph,
            input_names=names,
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in names},
            opset_version=18,
            dynamo=False,
        )
    return onnx.load_from_string(graph.getvalue())


def main(source: Path, target: Path) -> None:
    try:
        reference = TorchEngine(load_model(source, "cpu"))
    except ModelError as error:
        sys.exit(str(error))
    try:
        convert(reference, target)
    except Exception as error:  # An exporter can fail in any way, and torch still runs the model.
        for path in target.iterdir():
            path.unlink()
        (target / REFUSAL).write_text(first_line(error))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
