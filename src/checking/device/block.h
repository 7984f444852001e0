/* What a back end defines for the tasks. Every thread of a team must make the same calls. */
#ifndef CROUT_CHECKING_DEVICE_BLOCK_H
#define CROUT_CHECKING_DEVICE_BLOCK_H

#include "checking/device/column.h"
#include "checking/device/task.h"

#ifdef __cplusplus
#define TEAM_FUNCTION __device__ inline
#else
#define TEAM_FUNCTION static inline
#endif

TEAM_FUNCTION int64_t team_rank(void);
TEAM_FUNCTION int64_t team_size(void);
/* Each waits for the whole team, and gives all of it the result. So a record that is read before one of them may be
 * written after it. */
TEAM_FUNCTION double team_worst(double mine);
TEAM_FUNCTION double team_sum(double mine);
/* Clears a flag that other teams may be clearing too. */
TEAM_FUNCTION void team_clear(int32_t *flag);

TEAM_FUNCTION bool leads_team(void)
{
    return team_rank() == 0;
}

TEAM_FUNCTION assessment *assessment_of(const task *t, int64_t member)
{
    return (assessment *)column_of(&t->assessments, 0, member).data;
}

TEAM_FUNCTION int32_t *finding_of(const task *t, int64_t member)
{
    return (int32_t *)column_of(&t->findings, 0, member).data;
}

/* NaN if there is no estimate. */
TEAM_FUNCTION double rcond_of(const assessment *a)
{
    return isnan(a->inverse_norm) ? NAN : reciprocal_condition(a->norm, a->inverse_norm);
}

/* For the norm of an inverse, where NaN comes of overflow. */
TEAM_FUNCTION double overflow_if_nan(double norm)
{
    return isnan(norm) ? INFINITY : norm;
}

#endif
