"""A sentence-transformers folder small enough to build in a test, with no download and no torch."""

import json
from itertools import product
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

MAX_TOKENS = 128

_SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
# Greek to Arabic, kana, and the common ideographs. Any other character is spelled in bytes.
_CHARACTERS = [*range(0xE0, 0x180), *range(0x370, 0x700), *range(0x3041, 0x3100), *range(0x4E00, 0xA000)]


def build_tiny_encoder(folder, dimensions=32, seed=0) -> Path:
    """A one-layer BERT with mean pooling, whose cosine is roughly the share of tokens in common.

    A token is up to three Latin letters or one other character. Case and punctuation are ignored.
    The same arguments give the same bytes.
    """
    folder = Path(folder)
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    tokenizer = _tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    weights = _weights(tokenizer.get_vocab_size(), dimensions, np.random.default_rng(seed))
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    settings = {
        "config.json": {
            "architectures": ["BertModel"],
            "model_type": "bert",
            "vocab_size": tokenizer.get_vocab_size(),
            "hidden_size": dimensions,
            "intermediate_size": dimensions,
            "num_hidden_layers": 1,
            "num_attention_heads": 1,
            "max_position_embeddings": MAX_TOKENS,
        },
        "tokenizer_config.json": {"tokenizer_class": "PreTrainedTokenizerFast", **_SPECIAL},
        "sentence_bert_config.json": {"max_seq_length": MAX_TOKENS},
        "1_Pooling/config.json": {"word_embedding_dimension": dimensions, "pooling_mode_mean_tokens": True},
        "modules.json": [
            {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
            {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
        ],
    }
    for name, content in settings.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def _tokenizer():
    pieces = [*_SPECIAL.values(), *(f"<0x{byte:02X}>" for byte in range(256)), *digits, *map(chr, _CHARACTERS)]
    pieces += ["".join(letters) for length in (1, 2, 3) for letters in product(ascii_lowercase, repeat=length)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1, byte_fallback=True))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\p{P}]+"), "removed")
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    return tokenizer


def _weights(vocabulary, width, random):
    words = random.standard_normal((vocabulary, width))
    words[: len(_SPECIAL)] = 0
    weights = {
        "embeddings.word_embeddings.weight": words,
        "embeddings.position_embeddings.weight": np.zeros((MAX_TOKENS, width)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, width)),
    }
    layer = "encoder.layer.0"
    attention = [f"{layer}.attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, f"{layer}.intermediate.dense", f"{layer}.output.dense", "pooler.dense"):
        # Weak, so that a token stays close to its embedding.
        weights[f"{name}.weight"] = random.standard_normal((width, width)) * 0.1 / width**0.5
        weights[f"{name}.bias"] = np.zeros(width)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(width)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(width)
    # Keeps a text with no tokens from having a zero vector.
    weights[f"{layer}.output.LayerNorm.bias"] = random.standard_normal(width) * 0.001
    return {name: weight.astype(np.float32) for name, weight in weights.items()}
