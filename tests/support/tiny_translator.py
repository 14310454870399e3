"""Marian and M2M100 folders with random weights: they translate into nonsense, through the real code."""

import json
from pathlib import Path

import sentencepiece
import torch
import transformers

from embedder.probes import probe_sentences

_SIZES = {"d_model": 16, "max_position_embeddings": 512, "init_std": 0.5} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 1), ("ffn_dim", 16))
}


def build_tiny_translator(folder, family="marian") -> Path:
    """The Marian one is declared as German to English."""
    folder = Path(folder)
    folder.mkdir(parents=True)
    sentences = probe_sentences()["de"] + probe_sentences()["en"]
    pieces, vocabulary = str(folder / "pieces.model"), folder / "words.json"
    with open(pieces, "wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences), model_writer=file, vocab_size=120, minloglevel=2
        )
    trained = sentencepiece.SentencePieceProcessor(pieces)
    words = ["<s>", "<pad>", "</s>", "<unk>", *map(trained.id_to_piece, range(3, len(trained)))]
    vocabulary.write_text(json.dumps({word: number for number, word in enumerate(words)}))
    torch.manual_seed(0)
    tokens = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    if family == "marian":
        tokenizer = transformers.MarianTokenizer(pieces, pieces, str(vocabulary), source_lang="de", target_lang="en")
        model = transformers.MarianMTModel(transformers.MarianConfig(vocab_size=len(words), **tokens, **_SIZES))
    else:
        tokenizer = transformers.M2M100Tokenizer(str(vocabulary), pieces)
        config = transformers.M2M100Config(vocab_size=len(words) + 108, **tokens, **_SIZES)
        model = transformers.M2M100ForConditionalGeneration(config)
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return folder
