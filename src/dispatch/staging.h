/* Work on a GPU for operands that are in host memory. */
#ifndef CROUT_DISPATCH_STAGING_H
#define CROUT_DISPATCH_STAGING_H

#include "dispatch/job.h"
#include "streaming/transfers.h"

/* Copies host inputs to the GPU, performs the job, and copies the outputs back, in whichever way suits the job's size.
 * The sink's first verdict is in host memory. With `may_decline`, this fails the queue at once if the GPU has so little
 * free memory that the CPU is the better choice. */
void perform_staged(transfer_pipeline *transfers, const job *j, verdict_sink sink, bool may_decline);

/* ---- The methods that staging.c chooses from ---- */

/* Performs the whole job with one copy in each direction. */
void perform_packed(transfer_pipeline *transfers, const job *j, verdict_sink sink);

/* A piece is a range of members or, for a job that goes entry by entry, any block. Each set of device buffers holds one
 * piece, so with three sets one piece can be uploaded and one downloaded while a third is worked on. */
enum { MAX_SETS = 3 };

typedef struct piece_plan {
    piece step;
    int sets;
    size_t bytes; /* on the GPU, working space included */
} piece_plan;

piece_plan plan_one_piece(const job *j, settings s);
/* Returns the best plan within `budget` bytes or, if there is none, the smallest. */
piece_plan plan_pieces(const job *j, settings s, size_t budget);
void perform_in_pieces(transfer_pipeline *transfers, const job *j, piece_plan plan, verdict_sink sink);

/* ---- What the methods share ---- */

/* The rows, columns and members that a job's pieces cover together. */
piece extent_of(const job *j);
/* An operand's part in a piece. One that is broadcast gives a single member. */
view part_in_piece(const job *j, int index, piece p);
/* Whether each piece of this size has the same part of the operand. */
bool is_shared(const job *j, int index, piece step);
/* Whether the operand is copied into scratch memory: a host operand is, and so is a device operand whose last piece
 * may have to be padded. */
bool is_staged(const job *j, int index, piece step);
/* The first operand with the same entries, whose place on the device this one shares. */
int first_alias(const job *j, int index);
/* The bytes in host memory, with those of aliases counted once. */
int64_t host_bytes(const job *j);

static inline bool is_entrywise(const job *j)
{
    return j->operation->cutting == CUT_INTO_BLOCKS;
}

static inline view verdict_words(first_verdict *first)
{
    view words = shaped(CROUT_I32, sizeof *first / sizeof(int32_t), 1, 1, false);
    words.data = first;
    return words;
}

#endif
