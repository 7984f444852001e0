/* Building a job from a call's arguments, which are checked as they are added. Like a queue, a job remembers its first
 * fault, so an entry point lists its demands and then runs the job without testing each. */
#ifndef CROUT_API_JOB_H
#define CROUT_API_JOB_H

#include "api/context.h"
#include "dispatch/cost_model.h"
#include "dispatch/job.h"
#include "dispatch/working_space.h"

/* `what` may be NULL for a job that only checks views and is never run. */
void job_start(job *j, const operation *what);

static inline bool job_ok(const job *j)
{
    return j->status == CROUT_OK;
}

void job_refuse(job *j, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each adds an operand. A matrix must have the type of the first operand. */
void job_view(job *j, const char *name, view a, unsigned roles);
void job_matrix(job *j, const char *name, view a, unsigned roles);
/* Pivots for the first operand, given as a row or a column; the function gets a column. */
void job_pivots(job *j, view pivots, unsigned roles);
/* The scalars of the first operand's reflectors, in the same way. */
void job_tau(job *j, view tau, unsigned roles);
/* One number of this type for each member. */
void job_numbers(job *j, const char *name, view numbers, int type);
/* These two come last, since they take their count from the others. `reports` may be NULL. */
void job_records(job *j, const char *name, void *records, size_t record_bytes);
void job_reports(job *j, crout_report *reports);

void require_square(job *j, const char *name, view a);
void require_shape(job *j, const char *name, view a, int64_t rows, int64_t cols);
/* Requires that B has a row, or on the right a column, for each of square A's, and that X has B's shape. */
void require_system(job *j, const char *name, view a, view b, view x, bool on_the_right);
/* The same on the left, for an A of any shape: X has a row for each of its columns. */
void require_rectangular_system(job *j, const char *name, view a, view b, view x);
void require_flags(job *j, unsigned flags, unsigned allowed);
void require_scalar(job *j, const char *name, scalar value);

/* Adds a square input of which `flags` names the triangle to read. */
void job_triangle(job *j, const char *name, view a, unsigned flags, unsigned roles);

/* The lower triangle that stands for the same Hermitian matrix, or the same Cholesky factor, as such an input. */
static inline view lower_form(const job *j, view a)
{
    return j->flags & CROUT_UPPER ? adjoint(a) : a;
}

/* The checks that need all of the operands: counts and overlap. */
void require_consistent(job *j);

/* Makes those checks, does the work in the default floating-point mode, and returns the call's status. */
crout_status run_job(crout_context *context, job *j);

#endif
