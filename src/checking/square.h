/* Whole operations on square matrices, through any factorisation and checked as the settings ask. */
#ifndef CROUT_CHECKING_SQUARE_H
#define CROUT_CHECKING_SQUARE_H

#include "algorithms/factorization.h"

void solve(queue *q, const factorization *method, view a, view b, view x, verdict_sink sink);
void invert(queue *q, const factorization *method, view a, view x, verdict_sink sink);
void determinant(queue *q, const factorization *method, view a, determinant_sink determinants, verdict_sink sink);
/* The estimate is for A as it is given, without scaling, and is checked whatever the settings say. */
void reciprocal_condition_number(queue *q, const factorization *method, view a, view rcond, verdict_sink sink);

/* The most scratch memory that checking or mixed precision adds for one member of X. */
int64_t refinement_bytes(view x, settings s);
/* What a batch that shares A can add to that, once. */
int64_t residual_panel_bytes(view x);

#endif
