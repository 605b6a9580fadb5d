import pytest
from flint import fmpq, fmpq_mat

from betahat.data.arithmetic.matrices import inverse_diagonal
from betahat.precision import working


@pytest.mark.parametrize("size", [2, 5, 12])
def test_the_diagonal_of_an_inverse_encloses_the_exact_one(size):
    hilbert = [[fmpq(1, i + j + 1) for j in range(size)] for i in range(size)]
    inverse = fmpq_mat(hilbert).inv()
    with working(256):
        found = inverse_diagonal(hilbert)
        assert len(found) == size
        assert all(ball.contains(inverse[j, j]) and ball.rel_accuracy_bits() > 100 for j, ball in enumerate(found))
