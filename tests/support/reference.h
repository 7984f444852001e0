/* Products in at least twice the precision of the operands' type, sharing no code with the library or a BLAS. */
#ifndef CROUT_TESTS_REFERENCE_H
#define CROUT_TESTS_REFERENCE_H

#include "support/wide.h"

/* alpha A B + beta C - D, rounded once, to double. C is not read if beta is 0. */
wide wide_residual(wide_number alpha, wide a, wide b, wide_number beta, wide c, wide d);
/* A B in plain double arithmetic, not rounded to the type. */
wide wide_product(wide a, wide b);

#endif
