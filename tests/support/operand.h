/* Views for the library, in the configuration's memory. Every byte around and between their entries is a guard: a
 * signalling NaN, which spoils what reads it and shows what writes it. Guards are checked when the case ends. */
#ifndef CROUT_TESTS_OPERAND_H
#define CROUT_TESTS_OPERAND_H

#include "support/wide.h"

typedef enum test_layout {
    BY_COLS,
    BY_ROWS,
    PADDED_COLS, /* aligned, with room after each column and member */
    PADDED_ROWS,
    ODD_COLS, /* an odd leading dimension, and aligned to one entry only */
    ODD_ROWS,
    SPREAD,      /* no stride is 1 */
    BACKWARDS,   /* some strides are negative */
    INTERLEAVED, /* the batch stride is 1 */
    ANY_LAYOUT,  /* drawn from those above; an input is sometimes a conjugated view too */
    ANY_DENSE    /* drawn from the first six, which the fast kernels are for */
} test_layout;

/* Read-only, and checked to be unchanged. */
view input_of(wide values, test_layout layout);
view in_out_of(wide values, test_layout layout);
/* Its entries start as guards. */
view output_of(int type, int64_t rows, int64_t cols, int64_t count, test_layout layout);
view output_like(wide shape, test_layout layout);
view pivots_for(wide a);
/* Where the case's next operands go, instead of the configuration's place: CROUT_CPU or 0. */
void put_operands_on(int device);

/* The entries now in an operand, or in any view into one. */
wide fetched(view a);
/* Puts new entries into an operand. */
void refill(view a, wide values);

/* Host memory for one report a member, holding no valid report. */
crout_report *blank_reports(int64_t count);
/* Room for reports or determinants in the configuration's memory, and a host copy of what is there now. */
view records_for(size_t record_bytes, int64_t count);
void *fetched_records(view records);
bool expect_verdict(crout_report report, crout_status verdict, int64_t pivot);

#endif
