/* What the algorithms take from a GPU's scratch memory, known before they run. */
#ifndef CROUT_DISPATCH_WORKING_SPACE_H
#define CROUT_DISPATCH_WORKING_SPACE_H

#include "dispatch/job.h"

/* An upper bound, for `count` of the job's members. It leaves out what products can do without. */
size_t working_bytes(const job *j, settings s, int64_t count);

/* Of a copy of `a` in scratch memory. */
static inline int64_t padded_bytes(view a)
{
    return padded(shaped_like(a)).batch_stride * a.count * entry_bytes(a.type);
}

#endif
