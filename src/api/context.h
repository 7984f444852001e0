/* What the entry points share about contexts. dispatch/context.h has a context's insides. */
#ifndef CROUT_API_CONTEXT_H
#define CROUT_API_CONTEXT_H

#include "dispatch/context.h"

/* The context itself or, for NULL, this thread's. Returns NULL, with the sentence set, if there's no memory for it. */
crout_context *context_or_default(crout_context *context);

/* CROUT_OK if `device` is CROUT_CPU or a GPU that crout can use. */
crout_status require_device(int device);

/* The status for a key from base/verdict.h, with the sentence set. */
crout_status explain_verdict(unsigned long long key, const char *matrix, bool in_batch);

/* The context's progress callback, which is NULL if none is set. */
progress context_progress(crout_context *context);

/* For tests: see settings.shrunk_block. 0 goes back to normal. */
void context_shrink_blocks(crout_context *context, int64_t block);

#endif
