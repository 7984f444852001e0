/* How a verdict gets from the code that finds it, on the host or in a kernel, to the caller. */
#ifndef CROUT_BASE_VERDICT_H
#define CROUT_BASE_VERDICT_H

#include "base/scalar.h"

#include <math.h>

/* The kinds of fault that a member can have, the gravest first. */
typedef enum finding_kind {
    FINDING_BAD_PIVOTS,   /* the caller's row swaps are out of range */
    FINDING_NOT_DEFINITE, /* a pivot of Cholesky's isn't positive; this comes before the NaN that it leads to */
    FINDING_NOT_FINITE,   /* NaN or Inf in the matrix or its factors */
    FINDING_ZERO_PIVOT,
    FINDING_SHORT_RANK, /* a least-squares matrix may lack full rank, and nothing has been done about it */
    FINDING_BAD_RESULT, /* NaN or Inf in the result alone */
    FINDING_NONE
} finding_kind;

/* A finding is an int32 with its kind above the number of a pivot, so that threads agree on one by taking the least. */
enum {
    FINDING_PIVOT_BITS = 28,
    FOUND_BAD_PIVOTS = FINDING_BAD_PIVOTS << FINDING_PIVOT_BITS,
    FOUND_NOT_FINITE = FINDING_NOT_FINITE << FINDING_PIVOT_BITS,
    FOUND_SHORT_RANK = FINDING_SHORT_RANK << FINDING_PIVOT_BITS,
    FOUND_BAD_RESULT = FINDING_BAD_RESULT << FINDING_PIVOT_BITS,
    FOUND_NOTHING = FINDING_NONE << FINDING_PIVOT_BITS
};

HOST_AND_DEVICE int32_t finding_at(finding_kind kind, int64_t pivot)
{
    return (int32_t)kind << FINDING_PIVOT_BITS | (int32_t)pivot;
}

HOST_AND_DEVICE finding_kind kind_of_finding(int32_t finding)
{
    return (finding_kind)(finding >> FINDING_PIVOT_BITS);
}

HOST_AND_DEVICE int64_t pivot_of_finding(int32_t finding)
{
    return finding & ((1 << FINDING_PIVOT_BITS) - 1);
}

/* What an entry on the diagonal of a new Cholesky factor shows. A pivot that has no root is left there as it was. */
HOST_AND_DEVICE int32_t finding_of_root(double entry, int64_t index)
{
    return !isfinite(entry) ? FOUND_NOT_FINITE : entry <= 0 ? finding_at(FINDING_NOT_DEFINITE, index) : FOUND_NOTHING;
}

/* The first bad verdict: that of the earliest call that had one, and within it the least key. Clear when all ones. */
typedef struct first_verdict {
    unsigned long long call, key;
    unsigned long long without_growth; /* 0 once pivot growth has spoilt any result, first or not */
} first_verdict;

#define NO_VERDICT (~0ULL)

/* Where an operation's verdicts go. The pointers are into the memory of the device that does the work. */
typedef struct verdict_sink {
    crout_report *reports; /* one a member, or NULL */
    first_verdict *first;  /* or NULL */
    unsigned long long call;
    int64_t members_before; /* in the caller's batch, when this is a piece of it */
    /* The order of a triangle that is seen reversed, so that its pivots count back; or 0. */
    int64_t pivots_reversed_from;
    bool singular_is_fine; /* as for a determinant: reported, but no bad verdict */
    int32_t *grown; /* NULL, or a flag for each member, which is set in place of a report that blames pivot growth */
} verdict_sink;

/* From the top: a bit that puts doubtful results after useless ones, the member, the pivot plus 1, a bit for pivot
 * growth, and the status. */
enum { KEY_STATUS_BITS = 5, KEY_PIVOT_BITS = 21, KEY_MEMBER_BITS = 36 };

HOST_AND_DEVICE unsigned long long verdict_key(int64_t member, crout_report report)
{
    unsigned long long key = report.verdict == CROUT_NEARLY_SINGULAR;
    key = key << KEY_MEMBER_BITS | (unsigned long long)smaller(member, (1LL << KEY_MEMBER_BITS) - 1);
    key = key << KEY_PIVOT_BITS | (unsigned long long)(report.pivot + 1 < 1 << KEY_PIVOT_BITS ? report.pivot + 1 : 0);
    key = key << 1 | ((report.flags & CROUT_REPORT_GROWTH) != 0);
    return key << KEY_STATUS_BITS | (unsigned)report.verdict;
}

/* Whether the solution or inverse is to be NaN. */
HOST_AND_DEVICE bool spoils_result(int32_t finding)
{
    return finding < FOUND_BAD_RESULT;
}

/* Whether the determinant is to be NaN. */
HOST_AND_DEVICE bool spoils_determinant(int32_t finding)
{
    return kind_of_finding(finding) < FINDING_ZERO_PIVOT;
}

HOST_AND_DEVICE crout_report report_of(int32_t finding)
{
    crout_report report = {CROUT_OK, 0, -1, NAN, NAN, NAN, 0, 0, 0, {0}};
    switch (kind_of_finding(finding)) {
    case FINDING_BAD_PIVOTS: report.verdict = CROUT_BAD_ARGUMENT; break;
    case FINDING_NOT_DEFINITE:
        report.verdict = CROUT_NOT_POSITIVE_DEFINITE;
        report.pivot = pivot_of_finding(finding);
        break;
    case FINDING_NOT_FINITE:
    case FINDING_BAD_RESULT: report.verdict = CROUT_NOT_FINITE; break;
    case FINDING_ZERO_PIVOT:
        report.verdict = CROUT_SINGULAR;
        report.pivot = pivot_of_finding(finding);
        report.rcond = 0;
        break;
    case FINDING_SHORT_RANK:
        report.verdict = CROUT_RANK_DEFICIENT;
        report.rank = -1;
        break;
    case FINDING_NONE: break;
    }
    return report;
}

HOST_AND_DEVICE void keep_if_first(first_verdict *first, unsigned long long call, unsigned long long key)
{
#ifdef __CUDA_ARCH__
    unsigned long long holder = atomicCAS(&first->call, NO_VERDICT, call);
    if (holder == NO_VERDICT || holder == call)
        atomicMin(&first->key, key);
#else
    unsigned long long seen = NO_VERDICT;
    if (!__atomic_compare_exchange_n(&first->call, &seen, call, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
        seen != call)
        return;
    seen = NO_VERDICT;
    while (key < seen &&
           !__atomic_compare_exchange_n(&first->key, &seen, key, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
#endif
}

HOST_AND_DEVICE void note_growth_in(first_verdict *first)
{
#ifdef __CUDA_ARCH__
    first->without_growth = 0;
#else
    __atomic_store_n(&first->without_growth, 0, __ATOMIC_RELAXED);
#endif
}

/* Is called once for each member, from any thread. A good member with no report to fill costs no memory traffic. */
HOST_AND_DEVICE void deliver_report(verdict_sink sink, int64_t member, crout_report report)
{
    bool singular = report.verdict == CROUT_SINGULAR ||
                    (report.verdict == CROUT_NEARLY_SINGULAR && !(report.flags & CROUT_REPORT_GROWTH));
    bool is_result =
        (singular && sink.singular_is_fine) || (report.verdict == CROUT_RANK_DEFICIENT && report.rank >= 0);
    if (sink.first && (report.flags & CROUT_REPORT_GROWTH)) {
        note_growth_in(sink.first);
        if (sink.grown) {
            sink.grown[member] = 1;
            return;
        }
    }
    if (sink.pivots_reversed_from && report.pivot >= 0)
        report.pivot = sink.pivots_reversed_from - 1 - report.pivot;
    if (sink.reports)
        sink.reports[member] = report;
    if (sink.first && report.verdict != CROUT_OK && !is_result)
        keep_if_first(sink.first, sink.call, verdict_key(sink.members_before + member, report));
}

#endif
