#include "counts.h"

#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static atomic_ullong counts[FAMILY_COUNT][TYPE_COUNT][OUTCOME_COUNT];

void count_call(routine r, outcome how)
{
    if (environment()->counts)
        atomic_fetch_add_explicit(&counts[r.family][r.type][how], 1, memory_order_relaxed);
}

static void forget_counts(void)
{
    memset((void *)counts, 0, sizeof counts);
}

__attribute__((constructor)) static void count_children_apart(void)
{
    (void)pthread_atfork(NULL, NULL, forget_counts);
}

__attribute__((destructor)) static void print_counts(void)
{
    for (routine r = {GEMM, CROUT_F32}; r.family < FAMILY_COUNT; r.family++) {
        for (r.type = CROUT_F32; r.type <= CROUT_C128; r.type++) {
            unsigned long long gpu = counts[r.family][r.type][ON_GPU], cpu = counts[r.family][r.type][ON_CPU];
            unsigned long long passed = counts[r.family][r.type][PASSED_ON];
            unsigned long long given = counts[r.family][r.type][GIVEN_BACK];
            if (gpu || cpu || passed || given)
                say("%-11s gpu %llu cpu %llu passed-on %llu given-back %llu", symbol_of(r).text, gpu, cpu, passed,
                    given);
        }
    }
}
