"""Every named rule, for `Chain.apply`. Those of `standard` have no names, and only `explain` uses them."""

# ruff: noqa: F401

from betahat.rewrite.rules.algebra import (
    as_fraction,
    collect,
    distribute,
    drop_identities,
    drop_zeros,
    factor,
    merge_scalars,
    scalars_first,
    split_fraction,
)
from betahat.rewrite.rules.calculus import differentiate, expand_for_gradient, log_laws, split_derivative
from betahat.rewrite.rules.limits import take_limit
from betahat.rewrite.rules.matrices import (
    annihilate,
    assumed,
    cancel_inverses,
    complete_inverse,
    idempotent,
    invert_product,
    match_transposes,
    norm_as_product,
    ones_product,
    transpose,
    transpose_scalar,
)
from betahat.rewrite.rules.moments import (
    drop_constants,
    iterated_expectation,
    known_moments,
    linearity,
    mean_of_product,
    moment_of_entry,
    quadratic_mean,
    quadratic_variance,
    split_covariance,
    swap_trace,
    variance_definition,
    variance_of_linear,
)
from betahat.rewrite.rules.sums import (
    entries,
    entry_of_product,
    merge_sums,
    product_as_sum,
    pull_constants,
    split_sum,
    sum_as_entry,
    sum_as_mean,
    sum_as_product,
    sum_as_trace,
    sum_of_constant,
    trace_as_sum,
)
from betahat.rewrite.rules.traces import (
    cycle_to_cancel,
    cycle_trace,
    cycle_trace_back,
    scalar_as_trace,
    split_trace,
    trace_of_identity,
    trace_of_scalar,
)
from betahat.rewrite.rules.written_out import (
    entries_as_sums,
    expand_determinant,
    inverse_2x2,
    multiply_blocks,
    one_fraction,
    scale_blocks,
    write_out,
)
