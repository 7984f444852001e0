/* What the algorithms take from a GPU's scratch memory, known before they run. Each size is an upper bound, for `count`
 * of the job's members. */
#ifndef CROUT_DISPATCH_WORKING_SPACE_H
#define CROUT_DISPATCH_WORKING_SPACE_H

#include "dispatch/job.h"

/* The bytes of a copy of `a` in scratch memory. */
static inline int64_t padded_bytes(view a)
{
    return padded(shaped_like(a)).batch_stride * a.count * entry_bytes(a.type);
}

/* ---- Working spaces that several operations have ---- */

space_function no_working_space;
/* Vectors and records for each member, and copies of the inputs that an output overwrites. */
space_function basic_working_space;
/* The basic space, and factors for each member, even of a broadcast matrix. */
space_function factoring_working_space;
/* The basic space, and what substitution needs to make the job's result. */
space_function substitution_working_space;
/* The space for factoring, and the copy with both triangles that checking makes of a Hermitian matrix. */
space_function hermitian_working_space;

/* ---- Parts for an operation's own sum ---- */

/* A copy of the members of an operand that `count` of the job's use, whether by rows or by columns. */
size_t copy_bytes(view a, int64_t count);
/* What checking or mixed precision adds to refine the job's result. */
size_t refining_bytes(const job *j, settings s, int64_t count);

#endif
