/* Solving with scaled factors, and iterative refinement. */
#ifndef CROUT_CHECKING_REFINEMENT_H
#define CROUT_CHECKING_REFINEMENT_H

#include "checking/scaled_factors.h"

/* What a solve finds out about each member of X. */
typedef struct solution_records {
    view findings;
    view qualities;
    bool is_reported; /* if not, the qualities are only good for a verdict */
} solution_records;

solution_records scratch_solution_records(queue *q, int64_t count);

/* X with A X = B; `flags` are crout_lu_solve's, and X may be B. The findings start as those of the factors, and where
 * single-precision factors fall short of a double-precision solution, they become FOUND_BAD_RESULT.
 * Unless `refined`, X is the first solution, and its quality stays unknown. */
void solve_scaled(queue *q, scaled_factors s, unsigned flags, view b, view x, solution_records records, bool refined);

/* Solves for the probe where the factors have grown, and returns a solution_quality for each member. */
view probe_growth(queue *q, scaled_factors s, bool refined);

#endif
