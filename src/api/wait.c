/* Verdicts as statuses and sentences. */
#include "api/context.h"
#include "base/error.h"

#include <stdio.h>

static long long take_bits(unsigned long long *key, int bits)
{
    long long taken = (long long)(*key & ((1ULL << bits) - 1));
    *key >>= bits;
    return taken;
}

crout_status explain_verdict(unsigned long long key, const char *matrix, bool in_batch)
{
    if (key == NO_VERDICT)
        return CROUT_OK;
    crout_status status = (crout_status)take_bits(&key, KEY_STATUS_BITS);
    bool growth = take_bits(&key, 1);
    long long pivot = take_bits(&key, KEY_PIVOT_BITS) - 1, member = take_bits(&key, KEY_MEMBER_BITS);
    char where[48] = "";
    if (in_batch || member > 0)
        (void)snprintf(where, sizeof where, " in member %lld of the batch", member);

    if (growth)
        return fail(status,
                    "pivot growth in the elimination of %s%s has spoilt the result, though the matrix need not be "
                    "nearly singular; QR factors are safe from it",
                    matrix, where);
    switch (status) {
    case CROUT_SINGULAR:
        if (pivot < 0)
            return fail(status, "%s is singular%s", matrix, where);
        return fail(status, "%s is singular%s: pivot %lld, counted from 0, is zero", matrix, where, pivot);
    case CROUT_NEARLY_SINGULAR:
        return fail(status,
                    "%s is singular to working precision%s, so the result can't be trusted; "
                    "in single precision, try f64 or c128",
                    matrix, where);
    case CROUT_NOT_FINITE:
        return fail(status, "NaN or Inf was met or produced%s: an input is not finite, or the result overflowed",
                    where);
    case CROUT_NOT_POSITIVE_DEFINITE:
        if (pivot < 0)
            return fail(status, "%s is not positive definite%s", matrix, where);
        return fail(status, "%s is not positive definite%s: pivot %lld, counted from 0, is not positive", matrix, where,
                    pivot);
    case CROUT_RANK_DEFICIENT:
        return fail(
            status,
            "%s is rank deficient%s, or nearly so; with checking on, least squares finds the solution of least norm",
            matrix, where);
    case CROUT_BAD_ARGUMENT:
        return fail(status, "pivots has an entry out of range%s; they are row numbers from 0", where);
    case CROUT_OK:
    case CROUT_NO_DEVICE:
    case CROUT_NO_MEMORY:
    case CROUT_DEVICE_FAILED:
    case CROUT_BAD_FILE:
    case CROUT_CANNOT_WRITE:
    case CROUT_CANCELLED: break;
    }
    return fail(CROUT_DEVICE_FAILED, "the device's record of verdicts has been overwritten");
}

crout_status crout_wait(crout_context *context)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    unsigned long long first = NO_VERDICT;
    for (int device = 0; device < context->gpu_end; device++) {
        /* A caller that sets a stream for each call may have destroyed the one that it last used on another GPU. */
        cuda_handle *gpu = &context->gpus[device];
        unsigned long long key = NO_VERDICT;
        crout_status status = cuda_wait(gpu, gpu->stream == context->newest_stream, &key);
        if (status != CROUT_OK)
            return status;
        first = first == NO_VERDICT ? key : first;
    }
    cuda_free_ended_graphs();
    return explain_verdict(first, "the matrix of a call since the last wait", false);
}
