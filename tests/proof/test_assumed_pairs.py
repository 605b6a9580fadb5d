import pytest
from assumed import examine, refutation
from families import FAMILIES, generate

SEEDS = range(300)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_verdict_disagrees_with_the_samples(family):
    results = [examine(seed) for seed in SEEDS if generate(seed).family == family]
    failures = [failure for _, _, failure in results if failure]
    assert results
    assert not failures, "\n".join(failures)


def test_the_samples_bear_out_the_true_statements_and_refute_most_near_misses():
    refuted = {True: [], False: []}
    for seed in SEEDS:
        if (case := generate(seed)).recipes:
            refuted[case.true].append(refutation(case, case.recipes, seed) is not None)
    assert not any(refuted[True])
    assert sum(refuted[False]) > 0.6 * len(refuted[False])
