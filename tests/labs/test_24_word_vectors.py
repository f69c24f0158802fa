from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import log_expit, softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import log_loss
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from labkit.embeddings import Table, draw_pairs, thin_out, with_bigrams
from tests.labs.kit import reference, slopes, solved

LAB = "24-word-vectors"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_gradients(loss, parameters, found):
    for n, (point, gradient) in enumerate(zip(parameters, found, strict=True)):
        measured = slopes(lambda p, n=n: loss(*parameters[:n], p, *parameters[n + 1 :]), point)
        assert_allclose(gradient, measured, atol=1e-7)


def test_bag_of_words_matches_scikit_learn(rng):
    documents = [rng.integers(6, size=length) for length in (9, 0, 20)]
    expected = CountVectorizer(analyzer=list, vocabulary=range(8)).transform(documents)
    assert_array_equal(reference(LAB).bag_of_words(documents, 8), expected.toarray())


def test_cooccurrence_matches_a_sum_over_all_pairs_of_places(rng):
    tokens = rng.integers(5, size=40)
    closeness = [
        [1 / abs(s - t) if 0 < abs(s - t) <= 3 else 0 for s in range(40)] for t in range(40)
    ]
    one_hot = np.eye(5)[tokens]
    assert_allclose(reference(LAB).cooccurrence(tokens, 5, 3), one_hot.T @ closeness @ one_hot)


def test_nearest_matches_scikit_learn(rng):
    vectors, queries = rng.normal(size=(30, 5)), rng.normal(size=(7, 5))
    _, expected = NearestNeighbors(n_neighbors=4, metric="cosine").fit(vectors).kneighbors(queries)
    assert_array_equal(reference(LAB).nearest(vectors, queries, 4), expected)


def test_analogy_maximises_a_sum_of_three_cosines(rng):
    vectors = rng.normal(size=(20, 5))
    questions = np.array([rng.permutation(20)[:3] for _ in range(9)])
    distance = cdist(vectors, vectors, "cosine")
    for (a, b, c), found in zip(questions, reference(LAB).analogy(vectors, questions, 4)):
        ranked = np.argsort(distance[b] - distance[a] + distance[c])
        assert list(found) == [word for word in ranked if word not in (a, b, c)][:4]


def test_glove_terms_and_noise_match_values_worked_by_hand():
    weights, targets = reference(LAB).glove_terms(np.array([0, 1 / 16, 1, 16, 32]), 16)
    assert_allclose(weights, [0, 1 / 64, 1 / 8, 1, 1])
    assert_allclose(targets / np.log(2), [0, -4, 0, 4, 5])
    noise = reference(LAB).noise_distribution(np.array([0, 1, 16, 81]), 0.75)
    assert_allclose(36 * noise, [0, 1, 8, 27])


def test_glove_gradients_match_finite_differences(rng):
    F, T = rng.random((3, 5)), rng.normal(size=(3, 5))
    parameters = [rng.normal(size=shape) for shape in [(3, 2), (5, 2), 3, 5]]

    def loss(U, V, b, c):
        return (
            sum(f * (U[i] @ V[j] + b[i] + c[j] - T[i, j]) ** 2 for (i, j), f in np.ndenumerate(F))
            / 6
        )

    value, *found = reference(LAB).glove_gradients(F, T, *parameters)
    assert_allclose(value, loss(*parameters))
    assert_gradients(loss, parameters, found)


def test_skipgram_gradients_match_finite_differences(rng):
    parameters = [rng.normal(size=shape) for shape in [(5, 2), (5, 2), (4, 2)]]

    def loss(U, V, Z):
        return -log_expit(np.diag(U @ V.T)).mean() - 3 * log_expit(-U @ Z.T).mean()

    assert_gradients(loss, parameters, reference(LAB).skipgram_gradients(*parameters, 3))


def test_fasttext_gradients_match_the_slopes_of_scikit_learns_loss(rng):
    X, y = rng.integers(1, 5, (6, 4)), np.arange(6) % 3
    parameters = [rng.normal(size=(4, 2)), rng.normal(size=(2, 3))]

    def loss(E, W):
        return log_loss(y, softmax(normalize(X, "l1") @ E @ W, axis=1))

    assert_gradients(loss, parameters, reference(LAB).fasttext_gradients(X, y, *parameters))


def test_a_table_adds_up_repeated_rows_and_leaves_the_others(rng):
    table = Table((3, 2), rng, 0)
    table.descend(np.array([[1, 0], [2, -3], [0, 5]]), 0.1, np.array([2, 2, 0]))
    assert_allclose(table.values, [[0, -0.1 * 2**0.5], [0, 0], [-0.1, 0.1]], rtol=1e-6)


def test_samples_respect_the_window_the_rare_words_and_the_order(rng):
    centres, contexts = draw_pairs(np.arange(9), 2, 500, rng)
    assert set(contexts - centres) == {-2, -1, 1, 2}
    counts = np.array([9990, 10])
    kept = Counter(thin_out(np.repeat([0, 1], counts), counts, rng, share=0.01))
    assert kept[1] == 10 and kept[0] == pytest.approx(1000, abs=150)
    first, backwards, again = with_bigrams(np.array([[1, 2, 1, 2]]), 3, 4001)[0, 4:]
    assert 3 <= first == again != backwards


def test_the_corpus_is_as_described_and_names_an_unknown_word():
    lab = solved(LAB)
    assert lab.word_counts[0] / len(lab.stream) == pytest.approx(1 / 11, abs=0.003)
    assert sum(map(len, lab.exam.values())) == 674
    assert_array_equal(lab.bags, lab.corpus.table())
    with pytest.raises(ValueError, match="'xylophone' is not among"):
        lab.corpus.numbers("army xylophone")


def test_training_finds_neighbours_that_raw_counts_miss():
    lab = solved(LAB)
    raw, glove, skipgram = map(lab.neighbours, lab.methods.values())
    assert "tax" not in raw["taxes"] and "tax" in skipgram["taxes"]
    assert {"tax", "income"} <= set(glove["taxes"]) and "students" in glove["schools"]
    assert "army" in glove["navy"] and "army" in skipgram["navy"]
    assert lab.glove_losses[4] < lab.glove_losses[0] / 4


def test_glove_solves_most_analogies_and_skipgram_beats_raw_counts():
    lab = solved(LAB)
    sizes = [len(rows) for rows in lab.exam.values()]
    raw, glove, skipgram = (np.average([*m.values()], weights=sizes) for m in lab.results.values())
    assert raw < 0.25 and 0.35 < skipgram < 0.5 < glove
    opening, last = (lab.corpus.numbers(lab.examples[n]) for n in (0, -1))
    assert opening[3] in lab.analogy(lab.methods["GloVe"], opening[None, :3], 5)
    for name in ("GloVe", "skip-gram"):
        assert last[3] not in lab.analogy(lab.methods[name], last[None, :3], 5)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_fasttext_names_three_speakers_in_five(seed):
    lab = solved(LAB)
    assert lab.baseline == pytest.approx(0.25, abs=0.02)
    assert lab.train_fasttext(seed)[1]["unseen addresses"][-1] == pytest.approx(0.6, abs=0.06)
