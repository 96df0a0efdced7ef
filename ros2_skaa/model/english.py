"""Whether a text is in the one language that the text model reads."""

import re
from functools import cached_property

from ros2_skaa.errors import InputError
from ros2_skaa.model import text as text_model
from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.vocabulary import plain

_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"((?<=(.))\2)?(ing|ed)$|(e?s|ly)$")
_SHORT = 3  # letters; the tokenizer lists such words of every language
_SMALL_WORDS = (
    "am any are but can did few has her him his if is it its my nor not our she so too was we you"
)


class English:
    def __init__(self, model: ModelFolder) -> None:
        self._model = model

    def check(self, text: str, action: str) -> str | None:
        """Refuses text that is mostly of unknown words. Returns a warning if half of it is."""
        architecture = self._model.manifest.architecture
        is_judged = (
            architecture.reads_text and architecture.text_model in text_model.RUNS_WITHOUT_TORCH
        )
        if not is_judged or plain(text) in self._model.vocabulary:
            return None
        words = _WORD.findall(plain(text))
        strange = [word for word in words if not self._is_known(word)]
        if 2 * len(strange) < len(words) or not strange:
            return None
        cause = f"{text!r} is not English that the model knows ({', '.join(strange[:5])})"
        advice = f"describe {action!r} in English, as in `{action}: both arms go up`, or teach it"
        if 2 * len(strange) > len(words):
            raise InputError(f"{cause}, so it would never fire: {advice}")
        return f"{cause}: {advice}"

    def _is_known(self, word: str) -> bool:
        stem = _ENDING.sub("", word)
        if any(self._is_listed(form) for form in (word, stem, f"{stem}e")):
            return True
        joins = ((word[:cut], word[cut:]) for cut in range(_SHORT, len(word) - 1))
        return any(first in self._stored and second in self._stored for first, second in joins)

    def _is_listed(self, word: str) -> bool:
        return word in self._stored or (len(word) > _SHORT and word in text_model.whole_words())

    @cached_property
    def _stored(self) -> set[str]:
        return {*_WORD.findall(" ".join(self._model.vocabulary)), *_SMALL_WORDS.split()}
