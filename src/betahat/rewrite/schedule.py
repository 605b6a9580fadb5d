"""Which rules are applied without being asked for, and in what order."""

from betahat.rewrite import rules as r
from betahat.rewrite.names import name_quantities
from betahat.rewrite.rule import Rule

TIDY = (r.drop_zeros, r.drop_identities, r.scalars_first, r.merge_scalars)

# These never lead away from the closed form.
ALWAYS = (
    r.take_limit,
    r.known_moments,
    r.assumed,
    r.cancel_inverses,
    r.transpose,
    r.idempotent,
    r.annihilate,
    r.ones_product,
    r.norm_as_product,
    r.collect,
    r.drop_constants,
    r.variance_of_linear,
    r.linearity,
    r.swap_trace,
    r.split_trace,
    r.trace_of_identity,
    r.trace_of_scalar,
    r.cycle_to_cancel,
    r.sum_of_constant,
    r.pull_constants,
    r.sum_as_trace,
    r.entries,
    r.log_laws,
    r.expand_for_gradient,
    r.match_transposes,
    r.differentiate,
)

# These spell a line out. The first rule of a group decides whether it is tried.
OPENING: tuple[tuple[Rule, ...], ...] = (
    (r.distribute,),
    (r.split_sum, r.pull_constants, r.sum_of_constant),
    (r.sum_as_mean,),
)

# These may help or not.
SOMETIMES: tuple[tuple[Rule, ...], ...] = (
    (name_quantities,),
    *OPENING,
    (r.sum_as_product,),
    (r.sum_as_entry,),
    (r.split_covariance,),
    (r.moment_of_entry,),
    (r.quadratic_mean,),
    (r.quadratic_variance,),
    (r.mean_of_product,),
    (r.iterated_expectation,),
    (r.invert_product,),
    (r.complete_inverse,),
)

# These are of use only once no moment or derivative is left.
AT_THE_END: tuple[tuple[Rule, ...], ...] = (
    (r.factor,),
    (r.product_as_sum,),
    (r.merge_sums,),
    (r.transpose_scalar,),
    (r.entries_as_sums, r.expand_determinant),
)
