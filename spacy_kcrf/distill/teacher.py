"""A Hugging Face encoder, fine-tuned to mark mentions and their verdicts."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.util import minibatch
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from ..records import VERDICTS, Mention, Review

WINDOW_PIECES = 256
PIECES_PER_BATCH = 768
REVIEWS_PER_CHUNK = 512
MARKER = "tokenizer_config.json"  # a file that every saved teacher has
IGNORED = -100  # torch's mark for a target that adds no loss


class Window(NamedTuple):
    """As much of one review as the encoder reads at once."""

    review: int
    pieces: list[int]
    offsets: list[tuple[int, int]]
    words: list[int | None]


class Teacher:
    """One output layer holds both tasks: the BIO tags, then the verdicts."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model = model.to(self.device)
        self.tokenizer = tokenizer
        self.labels: list[str] = model.config.mention_labels
        self.verdicts: list[str] = model.config.verdicts
        self.n_tags = 1 + 2 * len(self.labels)

    @classmethod
    def from_encoder(cls, name: str, reviews: Sequence[Review], seed: int) -> "Teacher":
        """Put an untrained output layer for the reviews' labels on an encoder."""
        mentions = [mention for review in reviews for mention in review.mentions]
        labels = sorted({mention.label for mention in mentions})
        verdicts = [v for v in VERDICTS if any(m.verdict == v for m in mentions)]
        torch.manual_seed(seed)
        model = AutoModelForTokenClassification.from_pretrained(
            name, num_labels=1 + 2 * len(labels) + len(verdicts)
        )
        model.config.update({"mention_labels": labels, "verdicts": verdicts})
        return cls(model, AutoTokenizer.from_pretrained(name))

    @classmethod
    def from_disk(cls, path: Path) -> "Teacher":
        model = AutoModelForTokenClassification.from_pretrained(path)
        return cls(model, AutoTokenizer.from_pretrained(path))

    def to_disk(self, path: Path) -> None:
        self.model.save_pretrained(path)
        self.tokenizer.save_pretrained(path)

    def fine_tune(
        self,
        reviews: Sequence[Review],
        *,
        epochs: int,
        seed: int,
        learn_rate: float,
        progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
    ) -> None:
        rng = random.Random(seed)
        windows = self._windows(reviews)
        steps = []
        for _ in range(epochs):
            # Jitter keeps padding low and still gives each epoch other batches.
            windows.sort(key=lambda window: len(window.pieces) * rng.uniform(0.8, 1.2))
            batches = list(_batches(windows))
            steps += rng.sample(batches, len(batches))
        self.model.get_input_embeddings().requires_grad_(False)
        weights = [p for p in self.model.parameters() if p.requires_grad]
        optimizer = torch.optim.AdamW(weights, lr=learn_rate, fused=True)
        schedule = get_linear_schedule_with_warmup(
            optimizer, len(steps) // 10, len(steps)
        )
        self.model.train()
        for batch in progress(steps):
            self._loss(batch, reviews).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    def label(self, reviews: Iterable[Review]) -> Iterator[Review]:
        """Yield each review, in order, with the teacher's mentions."""
        self.model.eval()
        for chunk in minibatch(reviews, REVIEWS_PER_CHUNK):
            found: list[list[Mention]] = [[] for _ in chunk]
            windows = sorted(self._windows(chunk), key=lambda w: len(w.pieces))
            # One autocast block per chunk, so that the weights are cast once.
            with torch.no_grad(), self._low_precision():
                for batch in _batches(windows):
                    for window, logits in zip(batch, self._logits(batch), strict=True):
                        found[window.review] += self._mentions(window, logits)
            for review, mentions in zip(chunk, found, strict=True):
                yield review._replace(mentions=tuple(sorted(mentions)), unlabelled=())

    def _windows(self, reviews: Sequence[Review]) -> list[Window]:
        encoded = self.tokenizer(
            [review.text for review in reviews],
            max_length=WINDOW_PIECES,
            truncation=True,
            return_overflowing_tokens=True,
        )
        return [
            Window(review, pieces.ids, pieces.offsets, pieces.word_ids)
            for review, pieces in zip(
                encoded["overflow_to_sample_mapping"], encoded.encodings, strict=True
            )
        ]

    def _low_precision(self) -> torch.autocast:
        """Hardware with no bfloat16 of its own emulates it, many times slower."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has = torch.cpu.get_capabilities()
            native = any(has.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
        return torch.autocast(self.device.type, dtype=torch.bfloat16, enabled=native)

    def _logits(self, batch: Sequence[Window]) -> torch.Tensor:
        padded = self.tokenizer.pad(
            {"input_ids": [window.pieces for window in batch]}, return_tensors="pt"
        )
        with self._low_precision():
            logits: torch.Tensor = self.model(**padded.to(self.device)).logits
        return logits.float().cpu()

    def _loss(self, batch: Sequence[Window], reviews: Sequence[Review]) -> torch.Tensor:
        logits = self._logits(batch)
        tags = torch.full(logits.shape[:2], IGNORED)
        verdicts = torch.full(logits.shape[:2], IGNORED)
        for row, window in enumerate(batch):
            review = reviews[window.review]
            tags[row, _pieces_within(window, 0, len(review.text))] = 0
            for start, end in review.unlabelled:
                tags[row, _pieces_within(window, start, end)] = IGNORED
            for mention in review.mentions:
                pieces = _pieces_within(window, mention.start, mention.end)
                begin = 1 + 2 * self.labels.index(mention.label)
                tags[row, pieces] = begin + 1
                tags[row, pieces[:1]] = begin
                if mention.verdict:
                    verdicts[row, pieces] = self.verdicts.index(mention.verdict)
        loss = _summed_loss(logits[..., : self.n_tags], tags)
        if self.verdicts:
            loss = loss + _summed_loss(logits[..., self.n_tags :], verdicts)
        return loss / PIECES_PER_BATCH

    def _mentions(self, window: Window, logits: torch.Tensor) -> Iterator[Mention]:
        tags = logits[:, : self.n_tags].softmax(-1).numpy()
        verdicts = logits[:, self.n_tags :].softmax(-1).numpy()
        for label, pieces in _runs(window, tags):
            verdict = None
            if self.verdicts:
                verdict = self.verdicts[verdicts[pieces].mean(axis=0).argmax()]
            yield Mention(
                window.offsets[pieces[0]][0],
                window.offsets[pieces[-1]][1],
                self.labels[label],
                verdict,
                float(1 - tags[pieces, 0].mean()),
            )


def _runs(window: Window, tags: np.ndarray) -> list[tuple[int, list[int]]]:
    """Group the pieces into (label, pieces) runs, never cutting through a word."""
    runs: list[tuple[int, list[int]]] = []
    inside = False
    visible = [i for i, (start, end) in enumerate(window.offsets) if start < end]
    for _, word in groupby(visible, key=window.words.__getitem__):
        pieces = list(word)
        begins, continues = tags[pieces, 1::2], tags[pieces, 2::2]
        per_label = (begins + continues).mean(axis=0)
        label = int(per_label.argmax())
        if per_label.sum() < 0.5:
            inside = False
        elif inside and runs[-1][0] == label and continues[0, label] > begins[0, label]:
            runs[-1][1].extend(pieces)
        else:
            runs.append((label, pieces))
            inside = True
    return runs


def _pieces_within(window: Window, start: int, end: int) -> list[int]:
    return [i for i, (a, b) in enumerate(window.offsets) if max(a, start) < min(b, end)]


def _summed_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(
        logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED, reduction="sum"
    )


def _batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    batch: list[Window] = []
    for window in windows:
        if batch and (len(batch) + 1) * len(window.pieces) > PIECES_PER_BATCH:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch
