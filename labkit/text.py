"""The State of the Union addresses as word numbers, and questions to ask of word vectors."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from labkit import Array, data

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_STAGE_DIRECTION = re.compile(r"\[.*?\]")  # such as [Laughter]

_PAIRS = {
    "plurals": """law:laws nation:nations year:years citizen:citizens treaty:treaties
        child:children man:men woman:women family:families job:jobs school:schools bank:banks
        vessel:vessels officer:officers program:programs problem:problems country:countries
        city:cities tax:taxes dollar:dollars""",
    "nationalities": """france:french spain:spanish mexico:mexican china:chinese japan:japanese
        germany:german russia:russian britain:british europe:european america:american
        iraq:iraqi cuba:cuban""",
    "comparatives": """good:better great:greater high:higher low:lower large:larger
        strong:stronger long:longer small:smaller early:earlier""",
    "past tenses": """take:took give:gave make:made begin:began come:came know:knew say:said
        bring:brought go:went become:became""",
}


@dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """`speeches[n]` holds numbers into `words`, which runs from the commonest word down."""

    words: Array
    speeches: tuple[Array, ...]
    year: Array
    president: Array

    def numbers(self, phrase: str) -> Array:
        """The numbers of the words in a phrase."""
        number = {word: n for n, word in enumerate(self.words.tolist())}
        wanted = phrase.lower().split()
        if missing := [word for word in wanted if word not in number]:
            raise ValueError(f"{missing[0]!r} is not among the {len(number)} commonest words.")
        return np.array([number[word] for word in wanted], dtype=int)

    def table(self) -> Array:
        """How often each speech (row) uses each word (column)."""
        return np.array([self.opening(n) for n in range(len(self.speeches))])

    def opening(self, speech: int, length: int | None = None) -> Array:
        """How often each word occurs among the first `length` words of one speech."""
        tally = Counter(self.speeches[speech][:length].tolist())
        return np.array([tally.get(word, 0) for word in range(len(self.words))])

    def analogies(self) -> dict[str, Array]:
        """For each kind of relation, rows (a, b, c, d): a is to b as c is to d."""
        found = {}
        for kind, listed in _PAIRS.items():
            pairs = self.numbers(listed.replace(":", " ")).reshape(-1, 2)
            found[kind] = np.array([[*one, *other] for one, other in permutations(pairs, 2)])
        return found

    def passages(self, presidents: list[str], length: int) -> tuple[Array, Array, Array]:
        """Their speeches in pieces (N, length), who spoke each (N,), and which to test on (N,).

        The test pieces are the whole of each president's second address.
        """
        pieces, speaker, tested = [], [], []
        for label, name in enumerate(presidents):
            for nth, n in enumerate(np.flatnonzero(self.president == name)):
                count = len(self.speeches[n]) // length
                pieces.append(self.speeches[n][: count * length].reshape(count, length))
                speaker += [label] * count
                tested += [nth == 1] * count
        return np.concatenate(pieces), np.array(speaker), np.array(tested)


def state_of_the_union(n_words: int = 4000) -> Corpus:
    """The speeches in lower case, without punctuation, digits or any but the commonest words."""
    source = data.speeches()
    texts = [_WORD.findall(_STAGE_DIRECTION.sub(" ", text.lower())) for text in source.texts]
    common = Counter(word for text in texts for word in text).most_common(n_words)
    number = {word: n for n, (word, _) in enumerate(common)}
    speeches = tuple(np.array([number[word] for word in text if word in number]) for text in texts)
    return Corpus(np.array(list(number)), speeches, source.year, np.array(source.president))
