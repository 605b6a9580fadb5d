from concurrent.futures import ThreadPoolExecutor

from flint import ctx

import betahat as bh


def test_fits_and_proofs_in_threads_keep_their_own_precision():
    def fit():
        return bh.fit({"x": [1, 2, 3, 5], "y": [2, 3, 7, 8]}, "log(y) ~ sqrt(x)").p_values

    def refute():
        return bh.prove(r"\log(\sigma^2 + 1)", r"\log(\sigma^2)").status

    before, expected = ctx.prec, [fit(), refute()]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: job(), [fit, refute] * 10)) == expected * 10
    assert ctx.prec == before
