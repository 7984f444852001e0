/* Judges a timed result in O(n^2) operations for each matrix that it samples. */
#ifndef CROUT_BENCH_CHECK_H
#define CROUT_BENCH_CHECK_H

#include "side.h"

/* The promised limit of LAPACK's test ratios. */
enum { RATIO_LIMIT = 30 };

/* The error of what the side left in its buffers, over the promised limit. A and B must hold the inputs. */
double error_over_limit(const side *s);

#endif
