/* A job is one call: an operation and its operands. api/job.h builds it, and this folder runs it. */
#ifndef CROUT_DISPATCH_JOB_H
#define CROUT_DISPATCH_JOB_H

#include "dispatch/context.h"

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

/* Its first output or, if that is only records, an empty view. */
view result_of_job(const job *j);

/* Whether writing an output destroys an input, so that the job can't be started again. */
bool works_in_place(const job *j);

/* For a job whose arguments are good: chooses the device, stages host data, does the work, and waits if host memory is
 * involved. Returns the failure, if any. `verdict` gets the key of the first bad one, if the call has waited. */
crout_status dispatch_job(crout_context *context, job *j, unsigned long long *verdict);

/* Calls the job's function on views that are in the queue's memory, for `count` of its members. */
void perform(queue *q, const job *j, view *views, int64_t count, verdict_sink sink);

#endif
