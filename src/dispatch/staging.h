/* Work on a GPU for operands that are in host memory. */
#ifndef CROUT_DISPATCH_STAGING_H
#define CROUT_DISPATCH_STAGING_H

#include "dispatch/job.h"
#include "streaming/tile_plan.h"
#include "streaming/transfers.h"

/* Takes host inputs to the link's GPU, performs the job, and brings the outputs back, in whichever way suits its size.
 * The sink's first verdict is in host memory. With `may_decline`, it fails the queue at once if the GPU's free memory
 * makes the CPU the better choice. */
void perform_staged(gpu_link *l, const job *j, verdict_sink sink, bool may_decline);

/* Of a product. */
tile_plan plan_job_tiles(const job *j, settings s, size_t room);

/* ---- The ways, for staging.c ---- */

/* All at once, with one copy each way. */
void perform_packed(gpu_link *l, const job *j, verdict_sink sink);

/* Pieces are ranges of members or, for a job that goes entry by entry, any blocks. Each set of device memory holds one
 * piece, so with three of them one can arrive and one leave while another is worked on. */
enum { MAX_SETS = 3 };

typedef struct piece_plan {
    piece step;
    int sets;
    size_t bytes; /* on the GPU, working space included */
} piece_plan;

piece_plan plan_one_piece(const job *j, settings s);
/* Returns the best plan within `room` bytes or, if there is none, the smallest. */
piece_plan plan_pieces(const job *j, settings s, size_t room);
void perform_in_pieces(gpu_link *l, const job *j, piece_plan plan, verdict_sink sink);

/* ---- What they share ---- */

/* What a job's pieces cover. */
piece extent_of(const job *j);
/* An operand's part in a piece. One that is broadcast gives a single member. */
view part_in_piece(const job *j, int index, piece p);
/* Whether each piece of this size has the same part of the operand. */
bool is_shared(const job *j, int index, piece step);
/* Whether the operand gets device memory of the library's: a host operand, or one that pieces must pad. */
bool is_staged(const job *j, int index, piece step);
/* The first operand with the same entries, whose place on the device this one shares. */
int first_alias(const job *j, int index);
/* The bytes in host memory, with those of aliases counted once. */
int64_t host_bytes(const job *j);

static inline bool is_entrywise(const job *j)
{
    return j->operation == OPERATION_ADD || j->operation == OPERATION_COPY;
}

static inline view verdict_words(first_verdict *first)
{
    view words = shaped(CROUT_I32, sizeof *first / sizeof(int32_t), 1, 1, false);
    words.data = first;
    return words;
}

#endif
