"""A language model as an extractor: it is asked for a sentence's entities, and then for their relations."""

import hashlib
import re
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rexkg.errors import InputError, require_at_least, require_switch
from rexkg.extraction.cache import Cache
from rexkg.extraction.chat import Chat, Unanswered
from rexkg.extraction.labeller import Labeller
from rexkg.extraction.locating import named, places, relation_between, with_entities, with_relations
from rexkg.files import ASSETS, read_text
from rexkg.schema import ENTITY_LABELS, RELATION_LABELS, Sentence, Tokens

TEXT = {"type": "string"}
FIELDS = {
    "entities": {"term": TEXT, "label": TEXT | {"enum": ENTITY_LABELS}},
    "relations": {"source": TEXT, "label": TEXT | {"enum": RELATION_LABELS}, "target": TEXT},
}
CHARACTERS_PER_TOKEN, TOKENS_PER_WORD = 4, {"entities": 8, "relations": 14}  # of the sentence, in question and answer
GIVE_UP_AFTER = 20  # sentences in a row


class LLMExtractor(Labeller):
    """Sends each distinct sentence to the server at `base_url`. conf/extractor/llm.yaml explains the settings.

    With a `cache_dir`, each answer is stored as it comes, and no question is asked twice.
    """

    precision = "server"

    def __init__(
        self,
        base_url: str,
        model: str,
        concurrency: int = 8,
        budget: int = 20_000_000,
        skip_failed: bool = False,
        prompts: str | Path | None = None,
        cache_dir: str | Path | None = None,
        **connection: Any,
    ) -> None:
        require_at_least(1, "extractor.concurrency", concurrency)
        require_at_least(0, "extractor.budget", budget)
        require_switch("extractor.skip_failed", skip_failed)
        self.chat = Chat(base_url, str(model), **connection)
        self.concurrency, self.budget, self.skip_failed = concurrency, budget, skip_failed
        folder = Path(str(prompts or ASSETS / "prompts")).expanduser()
        self.prompts = {step: read_text(folder / f"{step}.txt") for step in FIELDS}
        # More room for an answer changes none that was whole.
        settings = sorted((key, str(value)) for key, value in self.chat.settings.items() if "max_" not in key)
        short_name = re.sub(r"[^\w.-]", "_", Path(str(model)).name)[:60]
        asked = [(model, settings, self.prompts["entities"]), (model, settings, *self.prompts.values())]
        first, self.name = (f"llm-{short_name}-{hashlib.sha256(repr(own).encode()).hexdigest()[:8]}" for own in asked)
        self.caches = {"entities": Cache(cache_dir, f"{first}-entities"), "relations": Cache(cache_dir, self.name)}
        self.dropped: Counter[str] = Counter()  # parts of answers, by fault
        self.failed: Counter[str] = Counter()  # sentences, by fault
        self.failed_in_a_row, self.is_known_to_work, self.lock = 0, False, threading.Lock()

    def label(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        distinct = set(sentences)
        with self.caches["relations"].claim(distinct):
            labelled = self.caches["relations"].load(distinct)
            begun = self.caches["entities"].load(remaining := sorted(distinct - labelled.keys()))
            self.is_known_to_work = bool(labelled)
            if remaining:
                self._announce(remaining, begun, len(labelled))
                labelled |= self._annotate_all(remaining, begun)
        if (lacking := len(distinct) - len(labelled)) and not (self.skip_failed and labelled):
            raise InputError(
                f"{lacking:,} of {len(distinct):,} sentences got no labels ({_listed(self.failed)}). "
                f"{self._way_out()} To leave them out instead, set extractor.skip_failed=true."
            )
        return labelled

    def figures(self) -> dict[str, Any]:
        return {**self.chat.used, "failed_sentences": self.failed.total(), "dropped_labels": self.dropped.total()}

    def _announce(self, sentences: list[Tokens], begun: Mapping[Tokens, Sentence], done: int) -> None:
        questions = [(step, own) for own in sentences for step in FIELDS if step == "relations" or own not in begun]
        estimate = sum(
            len(self.prompts[step]) // CHARACTERS_PER_TOKEN + len(own) * TOKENS_PER_WORD[step]
            for step, own in questions
        )
        plan = f"{len(sentences):,} sentences take up to {len(questions):,} requests and about {estimate:,} tokens"
        if estimate > self.budget:
            raise InputError(
                f"{plan}, which is over extractor.budget={self.budget}. Nothing was sent. "
                "Raise the budget, or take a sample with max_reports=N."
            )
        self.progress.say(f"{plan}, at {self.chat.host}." + f" {done:,} more are in the cache." * bool(done))

    def _annotate_all(self, sentences: list[Tokens], begun: Mapping[Tokens, Sentence]) -> dict[Tokens, Sentence]:
        stop, self.failed_in_a_row = threading.Event(), 0

        def annotate(tokens: Tokens) -> Sentence | None:
            try:
                return None if stop.is_set() else self._annotate(tokens, begun.get(tokens))
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(self.concurrency) as pool:
            try:
                found = self.progress.steps(pool.map(annotate, sentences), len(sentences), "Annotating")
                return {sentence.tokens: sentence for sentence in found if sentence}
            finally:
                stop.set()  # requests under way are paid for, so they finish and are stored
                pool.shutdown()
                self._report()

    def _annotate(self, tokens: Tokens, sentence: Sentence | None) -> Sentence | None:
        try:
            if not sentence:
                self.caches["entities"].save([sentence := self._entities(tokens)])
            self.caches["relations"].save([sentence := self._relations(sentence)])
        except Unanswered as fault:
            with self.lock:
                self.failed[str(fault)] += 1
                self.failed_in_a_row += 1
            if self.failed_in_a_row >= GIVE_UP_AFTER and not (self.skip_failed and self.is_known_to_work):
                raise InputError(
                    f"{GIVE_UP_AFTER} sentences in a row got no labels ({_listed(self.failed)}). Check that the server "
                    f"has structured output, and takes the settings in extractor.request. {self._way_out()}"
                ) from None
            return None
        self.failed_in_a_row, self.is_known_to_work = 0, True
        return sentence

    def _entities(self, tokens: Tokens) -> Sentence:
        items = self._ask("entities", f"Sentence: {' '.join(tokens)}")
        faults = [
            "unknown label" if label not in ENTITY_LABELS else "" if places(tokens, term) else "no term of the sentence"
            for term, label in items
        ]
        return with_entities(tokens, self._sound(items, faults))

    def _relations(self, sentence: Sentence) -> Sentence:
        if len(sentence.entities) < 2:
            return sentence
        listed = []
        for entity in sentence.entities:
            alike = named(sentence, term := sentence.term(entity))
            listed.append(f"{term}#{alike.index(entity) + 1}" if len(alike) > 1 else term)
        entities = "; ".join(f"{name} = {own.label}" for name, own in zip(listed, sentence.entities, strict=True))
        items = self._ask("relations", f"Sentence: {' '.join(sentence.tokens)}\nEntities: {entities}")
        relations = [relation_between(sentence, source, target, label) for source, label, target in items]
        faults = [
            "unknown label" if label not in RELATION_LABELS else "" if found else "not between two entities"
            for (_, label, _), found in zip(items, relations, strict=True)
        ]
        return with_relations(sentence, self._sound(relations, faults))

    def _ask(self, step: str, question: str) -> list[Any]:
        return [tuple(item.values()) for item in self.chat(self.prompts[step], question, step, FIELDS[step])]

    def _sound(self, items: list[Any], faults: list[str]) -> list[Any]:
        with self.lock:
            self.dropped.update(filter(None, faults))
        if items and all(faults):  # an answer with nothing usable does not say that there is nothing to label
            raise Unanswered("no usable label")
        return [item for item, fault in zip(items, faults, strict=True) if not fault]

    def _report(self) -> None:
        self.progress.say(
            f"{self.chat.used['requests']:,} answers took {self.chat.used['tokens']:,} tokens. "
            f"Labels dropped: {_listed(self.dropped)}. Sentences that failed, and are left out: {_listed(self.failed)}."
        )

    def _way_out(self) -> str:
        more_room = "Raise extractor.request.max_completion_tokens. " * ("cut off" in self.failed)
        if self.caches["relations"].usable:
            return f"{more_room}The answers so far are in the cache, so a new run asks only for the rest."
        return f"{more_room}Run it with a cache, which keeps the answers that are paid for."


def _listed(faults: Counter[str]) -> str:
    return ", ".join(f"{count:,} {fault}" for fault, count in faults.most_common()) or "none"
