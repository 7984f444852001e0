/* An operation's traits: all that dispatch needs to know about it. Each operation states them beside its entry point,
 * so no file here lists the operations. */
#ifndef CROUT_DISPATCH_OPERATION_H
#define CROUT_DISPATCH_OPERATION_H

#include "backend/backend.h"

typedef struct job job;

/* Does the work on `views`: the job's operands in order, in the queue's memory, with inputs broadcast. */
typedef void job_function(queue *q, const job *j, const view *views, verdict_sink sink);

typedef struct job_cost {
    const struct cost_fit *fit; /* the timings that the job resembles */
    double operations;
} job_cost;

/* What CROUT_AUTO estimates the job's time from. cost_model.h has the usual ones. */
typedef job_cost cost_function(const job *j, bool checked);

/* An upper bound on the GPU scratch memory that `count` of the job's members need, leaving out what products can do
 * without. working_space.h has the parts to build it from. */
typedef size_t space_function(const job *j, settings s, int64_t count);

/* How a job on host data can be cut into pieces, whose copies overlap with the work. */
typedef enum cutting {
    CUT_INTO_BLOCKS,  /* into any blocks, since each entry stands alone; the job has no reports */
    CUT_INTO_MEMBERS, /* between any two members; the job has no reports */
    CUT_INTO_GROUPS,  /* between members, but each piece needs many and repeats the work on a shared first operand */
    NEVER_CUT         /* the job makes or uses something that spans its whole batch */
} cutting;

/* How a job goes through the GPU when even one of its members doesn't fit. */
typedef enum streaming {
    NEVER_STREAMED,
    STREAMED_BY_TILES,     /* a product, whose operands are A, B and C in that order */
    STREAMED_BY_SLABS,     /* on a host queue, where thin products and solves stay on the CPU */
    STREAMED_EVEN_IF_THIN, /* the same, but the job is only solves, so the GPU gets them however thin they are */
    STREAMED_BY_ROWS       /* like STREAMED_BY_SLABS, but no slab is taller than the first operand's smaller size */
} streaming;

typedef struct operation {
    job_function *run;
    cost_function *cost;
    space_function *working_bytes;
    enum cutting cutting;
    enum streaming streaming;
} operation;

/* Operations are defined through this macro, so that leaving a trait out fails to compile. */
#define DEFINE_OPERATION(name, run, cost, working_bytes, cutting, streaming)                                           \
    static const operation name = {run, cost, working_bytes, cutting, streaming}

#endif
