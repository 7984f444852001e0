/* A job is one call: its operands, checked as they are added, and the function that works on them.
 * Like a queue, it remembers its first fault, so an operation lists its demands and then runs it. */
#ifndef CROUT_DISPATCH_JOB_H
#define CROUT_DISPATCH_JOB_H

#include "api/context.h"

typedef enum operation {
    OPERATION_COPY,
    OPERATION_ADD,
    OPERATION_MUL,
    OPERATION_TRSM, /* any solve with triangles that are given */
    OPERATION_LU,
    OPERATION_SOLVE,
    OPERATION_INV,
    OPERATION_DET,     /* any number that comes from factoring */
    OPERATION_FACTORS, /* makes or uses kept factors, so its batch can't be taken in pieces */
    OPERATION_OTHER
} operation;

typedef enum role {
    READ = 1,
    WRITTEN = 2,
    REPLACEABLE = 4, /* an input that the work can handle being the same view as an output; others are copied first */
    RECORDS = 8,     /* not a matrix but one struct a member, seen as CROUT_I32 */
    KEPT = 16        /* the library's own, so not the caller's device data even if it is on a GPU */
} role;

typedef struct operand {
    const char *name;
    view view;
    unsigned role;
} operand;

enum { MAX_OPERANDS = 6 };

typedef struct job job;

/* Does the work on `views`: the job's operands in order, in the queue's memory, with inputs broadcast. */
typedef void job_function(queue *q, const job *j, const view *views, verdict_sink sink);

struct job {
    crout_status status;
    operation operation;
    job_function *function;
    operand operands[MAX_OPERANDS];
    int operand_count;
    int reports; /* the operand that holds them, or -1 */
    int device;  /* where it must run, or CROUT_AUTO */
    int64_t count;
    double operations;
    bool singular_is_fine;
    bool had_device_data; /* its operands are host copies of the caller's device data */
    /* For the function alone. */
    scalar alpha, beta;
    unsigned flags;
    void *details;
};

void job_start(job *j, operation kind, job_function *function);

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
/* One number of this type for each member. */
void job_numbers(job *j, const char *name, view numbers, int type);
/* These two come last, since they take their count from the others. `reports` may be NULL. */
void job_records(job *j, const char *name, void *records, size_t record_bytes);
void job_reports(job *j, crout_report *reports);

void require_square(job *j, const char *name, view a);
void require_shape(job *j, const char *name, view a, int64_t rows, int64_t cols);
/* That B has a row, or on the right a column, for each of square A's, and X has B's shape. */
void require_system(job *j, const char *name, view a, view b, view x, bool on_the_right);
void require_flags(job *j, unsigned flags, unsigned allowed);
void require_scalar(job *j, const char *name, scalar value);

/* The checks that need all of the operands: counts and overlap. */
void require_consistent(job *j);

/* Its first output or, if that is only records, an empty view. */
view result_of_job(const job *j);

/* Whether writing an output destroys an input, so that the job can't be started again. */
bool works_in_place(const job *j);

/* Chooses the device, stages host data, calls the function, and waits if host memory is involved. */
crout_status run_job(crout_context *context, job *j);

/* Calls the job's function on views that are in the queue's memory, for `count` of its members. */
void perform(queue *q, const job *j, view *views, int64_t count, verdict_sink sink);

#endif
