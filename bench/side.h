/* A side is crout's way, or a peer's, to do a case's work. All sides share its buffers, and leave the result in X. */
#ifndef CROUT_BENCH_SIDE_H
#define CROUT_BENCH_SIDE_H

#include "operands.h"

enum { MAX_PEERS = 12 };

typedef struct side side;
struct side {
    const char *name;
    bench_case task;
    operands operands;
    start start;
    bool spoils_a;
    bool (*run)(const side *);    /* false if a peer can't do it */
    crout_context *context;       /* crout's only */
    const crout_factors *factors; /* crout's, for lu-solve */
    int route;                    /* a peer's choice among its ways */
    int threads;                  /* OpenBLAS's */
};

/* Makes crout's side. Sides with one `role`, from 0 to 2, share a context, so only one of them can be in use. */
side our_side(const char *name, const bench_case *c, int role);
/* Factors A into `lu` and the side's pivots. */
void our_factors(const side *ours, crout_view lu);
/* Collects the verdicts of the calls so far, and gives up on a failure. */
void our_wait(const side *ours);
void trim_our_contexts(void);

/* These make a peer's sides and their workspace, for column-major data, and return how many there are. The first side
 * is the usual route. */
int vendor_sides(const bench_case *c, side *sides);
int lapack_sides(const bench_case *c, side *sides);
/* Prints a comment line with the versions of cuBLAS and cuSOLVER that are loaded. */
void describe_vendor(void);

#endif
