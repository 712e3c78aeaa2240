"""A language model as an extractor: it is asked for a sentence's entities, and then for their relations."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rexkg import ASSETS
from rexkg.errors import InputError, require_at_least, require_switch
from rexkg.extraction.annotation import FIELDS, question, read_entities, read_relations
from rexkg.extraction.cache import Cache
from rexkg.extraction.chat import Chat, Outage, Stopped, Unanswered
from rexkg.extraction.labeller import Labeller
from rexkg.files import read_text
from rexkg.schema import Sentence, Tokens, hashed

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
        self.name = self._name(*self.prompts.values())
        first_step = f"{self._name(self.prompts['entities'])}-entities"
        self.caches = {"entities": Cache(cache_dir, first_step), "relations": Cache(cache_dir, self.name)}
        self.cache_dir = cache_dir
        self.dropped: Counter[str] = Counter()  # parts of answers, by fault
        self.failed: Counter[str] = Counter()  # sentences, by fault
        self.failed_in_a_row, self.is_known_to_work, self.lock = 0, False, threading.Lock()

    def __deepcopy__(self, memo: object) -> LLMExtractor:
        return self  # a Metric's clones share its connection and its rate limit

    def label(self, sentences: Iterable[Tokens]) -> dict[Tokens, Sentence]:
        distinct = set(sentences)
        with self.caches["relations"].claim(distinct):
            labelled = self.caches["relations"].load(distinct)
            begun = self.caches["entities"].load(distinct - labelled.keys())
            if self.cache_dir and not all(cache.usable for cache in self.caches.values()):
                raise InputError(f"The answers could not be kept in {self.cache_dir}. Give another cache_dir.")
            # Sorted by text, sentences that fail alike would stand together, and look like a fault of the server.
            remaining = sorted(distinct - labelled.keys(), key=lambda tokens: hashed(repr(tokens)))
            self.is_known_to_work |= bool(labelled)
            if remaining:
                self._announce(remaining, begun, len(labelled))
                labelled |= self._annotate_all(remaining, begun)
        if (lacking := len(distinct) - len(labelled)) and not (self.skip_failed and self.is_known_to_work):
            raise InputError(
                f"{lacking:,} of {len(distinct):,} sentences got no labels ({_listed(self.failed)}). "
                f"{self._way_out()}" + " To leave them out instead, set extractor.skip_failed=true." * bool(labelled)
            )
        return labelled

    def figures(self) -> dict[str, Any]:
        return {**self.chat.used, "dropped_labels": self.dropped.total()}

    def _name(self, *prompts: str) -> str:
        """Of all that decides an answer. More room for one changes none that was whole."""
        settings = {key: value for key, value in self.chat.settings.items() if not key.startswith("max_")}
        alike = json.loads(json.dumps(settings, sort_keys=True), parse_int=float)  # 0 is 0.0
        short = re.sub(r"[^\w.-]", "_", Path(self.chat.model).name)[:60]
        return f"llm-{short}-{hashed(repr((self.chat.model, alike, prompts))).hex()[:8]}"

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
        self.chat.stop.clear()
        self.failed_in_a_row = 0
        with ThreadPoolExecutor(self.concurrency) as pool:
            try:
                found = pool.map(lambda tokens: self._try(tokens, begun.get(tokens)), sentences)
                return {own.tokens: own for own in self.progress.steps(found, len(sentences), "Annotating") if own}
            finally:
                self.chat.stop.set()  # no new request goes out; those under way are paid for, so they are stored
                pool.shutdown(cancel_futures=True)
                self._report()

    def _try(self, tokens: Tokens, begun: Sentence | None) -> Sentence | None:
        dropped: Counter[str] = Counter()
        try:
            sentence = self._annotate(tokens, begun, dropped)
            self.failed_in_a_row, self.is_known_to_work = 0, True
            return sentence
        except Unanswered as fault:
            self._count(fault)
        except Stopped:
            pass
        finally:
            with self.lock:
                self.dropped.update(dropped)
        return None

    def _annotate(self, tokens: Tokens, sentence: Sentence | None, dropped: Counter[str]) -> Sentence:
        if sentence is None:
            sentence = read_entities(tokens, self._ask("entities", Sentence(tokens)), dropped)
            self.caches["entities"].save([sentence])
        if len(sentence.entities) > 1:
            sentence = read_relations(sentence, self._ask("relations", sentence), dropped)
        self.caches["relations"].save([sentence])
        return sentence

    def _ask(self, step: str, sentence: Sentence) -> list[dict[str, str]]:
        return self.chat(self.prompts[step], question(sentence), step, FIELDS[step])

    def _count(self, fault: Unanswered) -> None:
        with self.lock:
            self.failed[str(fault)] += 1
            self.failed_in_a_row += 1
        if self.failed_in_a_row >= GIVE_UP_AFTER and (isinstance(fault, Outage) or not self.is_known_to_work):
            self.chat.give_up(
                f"{GIVE_UP_AFTER} sentences in a row got no labels ({_listed(self.failed)}). Check that the server is "
                f"up, has structured output, and takes the settings in extractor.request. {self._way_out()}"
            )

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
