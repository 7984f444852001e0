/* What a least-squares solve knows about one member's rank, on the host and in kernels. */
#ifndef CROUT_BASE_RANK_H
#define CROUT_BASE_RANK_H

#include "base/verdict.h"

typedef struct rank_rule {
    double cutoff; /* a pivot counts if it exceeds the first times this */
    double clear;  /* an estimate of rcond above this shows full rank without pivoting */
    bool scales_columns;
} rank_rule;

typedef struct rank_state {
    double rcond;
    double residual;    /* the norm of its worst column */
    double first_pivot; /* this and `tau` serve the pivoted factorisation */
    scalar tau;
    int32_t finding; /* FOUND_SHORT_RANK until pivoting has settled the rank */
    int32_t rank;
} rank_state;

/* `full_rank` is the smaller of A's sizes. */
HOST_AND_DEVICE crout_report rank_report(const rank_state *s, int64_t full_rank)
{
    crout_report report = report_of(s->finding);
    report.rcond = s->finding == FOUND_NOT_FINITE ? NAN : s->rcond;
    report.rank = spoils_result(s->finding) ? -1 : s->rank;
    report.residual_norm = spoils_result(s->finding) ? NAN : s->residual;
    if (s->finding == FOUND_NOTHING && s->rank < full_rank)
        report.verdict = CROUT_RANK_DEFICIENT;
    return report;
}

#endif
