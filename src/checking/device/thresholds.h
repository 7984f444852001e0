/* Every threshold behind a verdict, but for those of scaling, which are in common/equilibration.h.
 * A name that ends in ROUNDOFFS counts multiples of the unit roundoff. */
#ifndef CROUT_CHECKING_DEVICE_THRESHOLDS_H
#define CROUT_CHECKING_DEVICE_THRESHOLDS_H

/* The condition number */
enum {
    /* Rounding can give a singular matrix an rcond of a few roundoffs, but not this many. */
    CLEAR_RCOND_ROUNDOFFS = 32,
    /* Where both orders of scaling leave a doubt, the second is kept only if its rcond is this many times larger. */
    MIN_RCOND_GAIN = 1024,
    /* A call that can't try both orders scales columns first if its determinant gains this share of the digits. */
    COLUMNS_FIRST_DIGITS_DIVISOR = 4,
    /* Without reports, a GPU's fused kernel stops halfway through an estimate that is this many roundoffs or more, */
    SINGLE_HALF_ESTIMATE_MARGIN = 1 << 9,
    DOUBLE_HALF_ESTIMATE_MARGIN = 1 << 20,
    MAX_ORDER_FOR_PIVOT_BOUND = 4, /* and up to this order it first tries a bound from the determinant */
    /* The rounds of Hager and Higham's estimate, as in LAPACK's lacn2. One or two are usual. */
    MAX_SEARCH_ROUNDS = 4
};

/* Iterative refinement */
enum {
    MIN_SHRINKAGE = 2,              /* an error or a correction must shrink by this factor for refinement to go on */
    GOOD_BACKWARD_ROUNDOFFS = 2,    /* a backward error that needs no correction */
    CONVERGED_ROUNDOFFS = 4,        /* a correction that is lost in rounding */
    LAST_CORRECTION_ROUNDOFFS = 64, /* a backward error that one correction is sure to remove */
    MIXED_BACKWARD_ROUNDOFFS = 16,  /* the most that a mixed solve may end with */
    MAX_SINGLE_CORRECTIONS = 8,
    MAX_DOUBLE_CORRECTIONS = 5,
    MAX_MIXED_CORRECTIONS = 30
};

/* Pivot growth, which is the largest entry of U over the 1-norm of the matrix */
enum {
    MAX_HARMLESS_GROWTH = 4,
    MAX_ORDER_WITHOUT_GROWTH = 4, /* so few steps of elimination can't lose a digit to it */
    /* A residual is large beyond RESIDUAL_ROUNDOFFS (n + RESIDUAL_EXTRA_ROWS). */
    RESIDUAL_ROUNDOFFS = 4,
    RESIDUAL_EXTRA_ROWS = 16,
    /* An estimate of rcond has its one digit if it is this many times the backward error of its solves. */
    MIN_RCOND_OVER_RESIDUAL = 8
};

/* The rank in least squares */
enum {
    /* By default a pivot must exceed the first times max(m, n) machine epsilons, with that count held between these. */
    MIN_RANK_EPSILONS = 16,
    MAX_RANK_EPSILONS = 100,
    /* The estimate of the least singular value can be too large, so pivoting is skipped only at this many times that.
     */
    CLEAR_RANK_MARGIN = 4
};

#endif
