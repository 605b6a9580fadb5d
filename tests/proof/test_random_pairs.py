import pairs_random
from hypothesis import given, settings
from hypothesis import strategies as st
from pairs import examine


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**9))
def test_no_verdict_disagrees_with_trials_or_numpy(seed):
    examine(seed)  # It holds the assertions.


def test_most_pairs_are_decided():
    statuses = [examine(seed)[1] for seed in range(100)]
    assert statuses.count("proved") > 35
    assert statuses.count("wrong") > 30


def test_no_verdict_on_random_variables_disagrees_with_a_finite_law():
    _, _, statuses, failures = zip(*map(pairs_random.examine, range(40)), strict=True)
    assert not any(failures)
    assert statuses.count("proved") > 10
    assert statuses.count("wrong") > 7
