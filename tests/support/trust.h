/* For the tests of verdicts: exact figures to hold the estimates against. */
#ifndef CROUT_TESTS_TRUST_H
#define CROUT_TESTS_TRUST_H

#include "support/wide.h"

/* begin_case, with checking on. */
bool begin_checked_case(int64_t size, const char *label);

/* By Gauss-Jordan elimination in long double. One member. */
wide exact_inverse(wide a);
double exact_rcond(wide a);
/* Both of the worst column of one member: max |x - wanted| / max |wanted|, and max |b - A x| / (|b| + |A| |x|). */
double relative_error(wide x, wide wanted);
double backward_error(wide a, wide b, wide x);

/* Small integers, with the last row the sum of the first two, in which rounding seldom leaves a zero pivot. */
wide dependent_rows(int type, int64_t n);
void set_member(wide batch, int64_t member, wide a);
bool expect_singular_either_way(crout_report report);

#endif
