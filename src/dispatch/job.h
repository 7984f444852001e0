/* A job is one call: an operation and its operands. api/job.h builds it, and this folder runs it. */
#ifndef CROUT_DISPATCH_JOB_H
#define CROUT_DISPATCH_JOB_H

#include "dispatch/context.h"
#include "dispatch/operation.h"

typedef enum role {
    READ = 1,
    WRITTEN = 2,
    REPLACEABLE = 4, /* an input that an output may overwrite during the work; any other is copied first */
    RECORDS = 8,     /* not a matrix but one struct a member, seen as CROUT_I32 */
    KEPT = 16,       /* the library's own, so not the caller's device data even if it is on a GPU */
    UNALIASED = 32   /* an input that no output may be, not even as the very same view */
} role;

typedef struct operand {
    const char *name;
    view view;
    unsigned role;
} operand;

enum { MAX_OPERANDS = 6 };

struct job {
    crout_status status;
    const struct operation *operation;
    operand operands[MAX_OPERANDS];
    int operand_count;
    int reports; /* the operand that holds them, or -1 */
    int device;  /* where it must run, or CROUT_AUTO */
    int64_t count;
    double operations;
    bool singular_is_fine;
    bool can_mend_growth; /* its function heeds mends_growth, which dispatch sets */
    bool mends_growth;    /* QR is to redo the members that pivot growth has spoilt */
    bool follows_data;    /* it runs where its operands are, whatever the context's device is */
    bool had_device_data; /* its operands are host copies of the caller's device data */
    /* Arguments for the operation's function. */
    scalar alpha, beta;
    unsigned flags;
    void *details;
};

/* The job's first output or, if it writes only records, an empty view. */
view result_of_job(const job *j);

/* Whether writing an output destroys an input, so that the job can't be started again. */
bool works_in_place(const job *j);

/* For a job whose arguments are good: chooses the device, stages host data, does the work, and waits if host memory is
 * involved. Returns the failure, if any. `verdict` gets the key of the first bad one, if the call has waited. */
crout_status dispatch_job(crout_context *context, job *j, unsigned long long *verdict);

/* Calls the operation's function on views that are in the queue's memory, for `count` of the job's members. */
void perform(queue *q, const job *j, view *views, int64_t count, verdict_sink sink);

#endif
