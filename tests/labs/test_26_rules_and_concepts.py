import itertools
import runpy

import numpy as np
import pytest

from tests.labs.kit import SOLUTIONS, reference, solved

LAB = "26-rules-and-concepts"
ATOMS = "abcde"
WORLDS = [set(world) for size in range(6) for world in itertools.combinations(ATOMS, size)]
SAMPLES = np.array(list(itertools.product(range(3), repeat=4)))
HYPOTHESES = np.array(list(itertools.product(range(-1, 3), repeat=4)))
# What each hypothesis means: the numbers of the samples that it accepts.
MEANING = {
    tuple(h): {n for n, x in enumerate(SAMPLES.tolist()) if all(a in (-1, b) for a, b in zip(h, x))}
    for h in HYPOTHESES.tolist()
}


def rule_bases():
    rng = np.random.default_rng(0)
    for _ in range(100):
        draws = [rng.permutation(list(ATOMS)).tolist() for _ in range(7)]
        sizes = rng.choice(3, 7, p=[0.05, 0.5, 0.45])
        yield [(tuple(d[:k]), d[-1]) for d, k in zip(draws, sizes)], WORLDS[rng.integers(16)]


def problems():
    """Sample numbers and labels, from a conjunction or, one time in three, at random."""
    rng = np.random.default_rng(0)
    for trial in range(90):
        rows = rng.permutation(len(SAMPLES))[: rng.integers(1, 12)]
        concept = MEANING[tuple(np.where(rng.random(4) < 0.4, SAMPLES[rows[0]], -1))]
        y = np.isin(rows, list(concept)) if trial % 3 else rng.random(len(rows)) < 0.4
        y[0] = True
        yield rows, y.astype(int)


def as_set(H):
    rows = set(map(tuple, H.tolist()))
    assert len(rows) == len(H)
    return rows


def maximal(space):
    return {h for h in space if not any(MEANING[h] < MEANING[g] for g in space)}


def test_both_chainings_find_what_is_true_in_every_model():
    lab = reference(LAB)
    is_proof = runpy.run_path(str(SOLUTIONS / LAB / "probes.py"))["is_proof"]
    for rules, facts in rule_bases():
        models = [w for w in WORLDS if facts <= w and all(t in w for c, t in rules if set(c) <= w)]
        entailed = set.intersection(*models)
        assert lab.forward_chain(rules, facts) == entailed
        for goal in ATOMS:
            proof = lab.backward_chain(rules, facts, goal)
            assert is_proof(proof, [] if goal in entailed else None, rules, facts, goal) is None


def test_the_winning_rules_are_those_that_hold_in_the_fewest_worlds():
    for rules, facts in rule_bases():
        reach = [({n for n, w in enumerate(WORLDS) if set(c) <= w}, then) for c, then in rules]
        here = [(worlds, then) for worlds, then in reach if WORLDS.index(facts) in worlds]
        winners = {then for mine, then in here if not any(other < mine for other, _ in here)}
        assert reference(LAB).resolve(rules, facts) == winners


def test_boundaries_and_verdicts_match_the_listed_version_space():
    lab, collapses = reference(LAB), 0
    for rows, y in problems():
        complete = [h for h, means in MEANING.items() if means >= set(rows[y == 1])]
        space = [h for h in complete if MEANING[h].isdisjoint(rows[y == 0])]
        s, G = lab.candidate_elimination(SAMPLES[rows], y)
        tightest = min(complete, key=lambda h: len(MEANING[h]))
        assert tuple(s) == tuple(lab.find_s(SAMPLES[rows], y)) == tightest
        assert as_set(G) == maximal(space)
        collapses += not space
        if space:
            votes = [{n in MEANING[h] for h in space} for n in range(len(SAMPLES))]
            wanted = [int(min(vote)) if len(vote) == 1 else -1 for vote in votes]
            assert lab.verdicts(s, G, SAMPLES).tolist() == wanted
    assert 5 < collapses < 30


def test_the_steps_on_the_boundary_match_brute_force():
    lab, rng = reference(LAB), np.random.default_rng(0)
    for _ in range(60):
        H = rng.choice(HYPOTHESES, 12)
        assert as_set(lab.most_general(H)) == maximal(set(map(tuple, H.tolist())))
        s = rng.choice(HYPOTHESES)
        g = np.where(rng.random(4) < 0.4, s, -1)
        n = rng.choice(sorted(MEANING[tuple(g)]))
        allowed = MEANING[tuple(g)] - {n}
        between = [h for h, means in MEANING.items() if MEANING[tuple(s)] <= means <= allowed]
        assert as_set(lab.specialise(g, s, SAMPLES[n])) == maximal(between)


def test_learned_rules_cover_the_positives_and_are_as_general_as_can_be():
    for rows, y in problems():
        rules = as_set(reference(LAB).learn_rules(SAMPLES[rows], y))
        safe = [h for h, means in MEANING.items() if means.isdisjoint(rows[y == 0])]
        assert not any(MEANING[h] < MEANING[g] for h in rules for g in safe)
        assert set().union(*(MEANING[h] for h in rules)) & set(rows) == set(rows[y == 1])


def test_the_guide_is_silent_on_the_odourless_mushroom():
    lab = solved(LAB)
    facts = next(facts for facts in lab.specimens if lab.finds["odourless, in town"] <= facts)
    assert lab.forward_chain(lab.guide, facts) == facts


def test_eight_defaults_are_perfect_until_folklore_disputes_624():
    lab = solved(LAB)
    _, specific, with_folklore = lab.opinions.values()
    assert len(lab.defaults) == 8
    assert specific == [{"edible" if label else "poisonous"} for label in lab.edible]
    assert sum(len(opinion) == 2 for opinion in with_folklore) == 624


def test_each_of_the_five_examples_moves_a_boundary():
    lab = solved(LAB)
    X, y = lab.X_town[lab.five][:, lab.four], lab.y_town[lab.five]
    spaces = [lab.candidate_elimination(X[:n], y[:n]) for n in range(1, 6)]
    lengths = [(np.sum(s >= 0), sorted(np.sum(G >= 0, axis=1))) for s, G in spaces]
    assert lengths == [(4, [0]), (4, [1, 1, 1, 1]), (4, [1, 1, 1]), (4, [1, 1, 2]), (2, [1])]


def test_in_town_the_version_space_is_never_wrong_and_soon_decided():
    lab = solved(LAB)
    assert len(lab.y_town) == 368
    assert np.sum(lab.stages[-1] >= 0) == 17
    assert not np.any(lab.answers == 1 - lab.y_town[40:])
    assert np.mean(lab.answers[4] == -1) > 0.25
    assert np.all(lab.answers[14] == lab.y_town[40:])
    G = lab.spaces[-1][1]
    assert np.sum(G >= 0, axis=1).tolist() == [1, 1, 1]
    assert np.all(lab.covers(G, lab.X_town) == lab.y_town)


@pytest.mark.parametrize(("habitat", "served"), [("grasses", 144), ("woods", 192)])
def test_the_version_space_collapses_out_of_town(habitat, served):
    lab = solved(LAB)
    X, y = lab.growing_in(habitat)
    s, G = lab.candidate_elimination(X, y)
    assert len(G) == 0
    assert lab.covers(s, X[y == 0]).sum() == served


@pytest.mark.parametrize("direction", [1, -1])
def test_short_rules_generalise_whichever_conditions_go_first(direction):
    lab = solved(LAB)
    X, y = lab.X_all[:, ::direction], lab.edible
    early, late = (lab.learn_rules(X[rows], y[rows]) for rows in (lab.seen[:30], lab.seen))
    assert lab.covers(early, X[lab.unseen][y[lab.unseen] == 0]).any()
    assert 10 <= len(late) <= 20
    assert np.mean(lab.covers(late, X[lab.unseen]).any(axis=0) == y[lab.unseen]) > 0.995


def test_the_memoriser_never_eats_and_find_s_eats_nearly_everything():
    predictions = solved(LAB).predictions
    assert not np.any(predictions["memoriser"])
    assert np.mean(predictions["Find-S"][2]) > 0.95
