/* Householder QR of any shape, in LAPACK's packed form. backend/qr.h has the conventions. */
#ifndef CROUT_ALGORITHMS_QR_QR_H
#define CROUT_ALGORITHMS_QR_QR_H

#include "algorithms/factorization.h"

/* For square matrices. */
extern const factorization qr_factorization;
/* Fills in the findings of such factors. */
void examine_qr(queue *q, factored f);

/* Factors without a verdict. `packed` may be `a`. */
void factor_qr(queue *q, view packed, view tau, view a);

/* The whole of crout_qr and of crout_qr_explicit, with verdicts. */
void qr(queue *q, view a, view packed, view tau, verdict_sink sink);
void explicit_qr(queue *q, view a, view unitary, view r, verdict_sink sink);

/* Multiplies B by Q into X, which may be B. `flags` are crout_qr_apply's. */
void apply_q(queue *q, unsigned flags, view packed, view tau, view b, view x);
/* The first columns of Q. */
void form_q(queue *q, view packed, view tau, view unitary);

/* Q^H [A B] in scratch memory, for an A that is no wider than tall. It has R in its upper triangle. Below R's rows it
 * may be shorter than A, but the columns of B keep their norms there. */
view triangulate(queue *q, view a, view b);

/* A shape for the factors of `a`, laid out as the back end likes them. */
view qr_shape(queue *q, view a);
static inline view tau_shape(view a)
{
    return shaped(a.type, smaller(a.rows, a.cols), 1, a.count, false);
}

double qr_operation_count(view a);
/* An upper bound on the scratch memory for factoring A, or for applying its Q to so many columns. */
size_t qr_scratch_bytes(view a, int64_t columns);

#endif
