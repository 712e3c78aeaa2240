"""Words → contextual vectors, through any BERT-like transformer."""

from collections.abc import Sequence
from itertools import accumulate, chain
from threading import Lock
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from rexkg.errors import InputError

Word = str | int  # an int is the id of a marker token
Bag = list[int]  # the word pieces that share one position of the transformer
MAX_WORDS = 96
RESERVED_POSITIONS = 8  # two special tokens, four markers, and RoBERTa's offset of two
TOKENIZING = Lock()  # a call may change the tokenizer's settings, which fails while another thread uses it


class Batch(NamedTuple):
    pieces: Tensor  # [pieces] bag after bag, row after row
    bag_sizes: Tensor  # [sentences, positions], 0 for padding
    starts: Tensor  # [sentences, words] the first position of each word
    lengths: Tensor  # [sentences] in words


class Words(NamedTuple):
    vectors: Tensor  # [sentences, words, width]
    lengths: Tensor  # [sentences]


class Encoder(nn.Module):
    """A transformer in which a word takes at most `positions_per_word` positions.

    Pieces past that number are summed into the last position. General vocabularies cut medical words into many
    pieces, so one position per word saves a third of the work.
    """

    def __init__(self, transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, positions_per_word: int):
        super().__init__()
        if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id):
            raise InputError("model.encoder must be like BERT, with class, separator and unknown-word tokens.")
        if hasattr(transformer, "pooler"):
            transformer.register_module("pooler", None)
        self.transformer, self.tokenizer, self.positions_per_word = transformer, tokenizer, positions_per_word
        self.width: int = transformer.config.hidden_size
        positions = transformer.config.max_position_embeddings - RESERVED_POSITIONS
        self.max_words: int = min(MAX_WORDS, positions // positions_per_word)
        self.bags: dict[Word, list[Bag]] = {}

    def add_markers(self, count: int) -> range:
        """New token ids of their own, since a vocabulary may have no unused ones."""
        first = self.transformer.config.vocab_size
        self.transformer.resize_token_embeddings(first + count, mean_resizing=False)
        self.bags |= {marker: [[marker]] for marker in range(first, first + count)}
        return range(first, first + count)

    def whole_words(self) -> list[str]:
        return sorted(piece for piece in self.tokenizer.get_vocab() if piece.isalnum())

    def collate(self, sentences: Sequence[Sequence[Word]]) -> Batch:
        self._learn([str(word) for word in set(chain(*sentences)).difference(self.bags)])
        opening, closing = [self.tokenizer.cls_token_id], [self.tokenizer.sep_token_id]
        words = [[self.bags[word] for word in sentence] for sentence in sentences]
        rows = [[opening, *chain(*sentence), closing] for sentence in words]
        batch = (
            torch.tensor([piece for row in rows for bag in row for piece in bag]),
            _padded([[len(bag) for bag in row] for row in rows]),
            _padded([list(accumulate(map(len, sentence[:-1]), initial=1)) for sentence in words]),
            torch.tensor([len(sentence) for sentence in sentences]),
        )
        return Batch(*(tensor.to(self.transformer.device) for tensor in batch))

    def forward(self, batch: Batch) -> Words:
        table = self.transformer.get_input_embeddings().get_parameter("weight")
        sizes = batch.bag_sizes.flatten()
        sums = nn.functional.embedding_bag(batch.pieces, table, sizes.cumsum(0) - sizes, mode="sum")
        # The root keeps a sum of several pieces about as long as one piece.
        embeddings = (sums * sizes.clamp(min=1).rsqrt().to(sums)[:, None]).unflatten(0, batch.bag_sizes.shape)
        states = self.transformer(inputs_embeds=embeddings, attention_mask=batch.bag_sizes > 0).last_hidden_state
        return Words(pick(states, batch.starts), batch.lengths)

    def _learn(self, words: list[str]) -> None:
        if not words:
            return
        spaced = [f" {word.lower()}" for word in words]  # the space tells byte-pair tokenizers that a word begins
        with TOKENIZING:
            encoded = self.tokenizer(spaced, add_special_tokens=False, verbose=False)
        for word, pieces in zip(words, encoded.input_ids, strict=True):
            pieces = pieces or [self.tokenizer.unk_token_id]
            last = min(len(pieces), self.positions_per_word) - 1
            self.bags[word] = [*([piece] for piece in pieces[:last]), pieces[last:]]


def pick(vectors: Tensor, positions: Tensor) -> Tensor:
    """Each row's vectors at its own positions: [rows, length, width], [rows, picks] → [rows, picks, width]."""
    rows, length, _ = vectors.shape
    offsets = torch.arange(rows, device=vectors.device)[:, None] * length
    return nn.functional.embedding(positions + offsets, vectors.flatten(0, 1))


def _padded(rows: list[list[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [0] * (width - len(row)) for row in rows])
