#include "scalapack.h"

#include <stdlib.h>

#define SUBMATRIX void *, const int *, const int *, const int *
#define WHOLE(a) (a)->local.data, &one, &one, (a)->descriptor

typedef void gemm(const char *, const char *, const int *, const int *, const int *, const void *, SUBMATRIX, SUBMATRIX,
                  const void *, SUBMATRIX);
typedef void getrf(const int *, const int *, SUBMATRIX, int *, int *);
typedef void getrs(const char *, const int *, const int *, SUBMATRIX, const int *, SUBMATRIX, int *, size_t);
typedef float single_lange(const char *, const int *, const int *, SUBMATRIX, void *, size_t);
typedef double double_lange(const char *, const int *, const int *, SUBMATRIX, void *, size_t);

gemm psgemm_, pdgemm_, pcgemm_, pzgemm_;
getrf psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_;
getrs psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_;
single_lange pslange_, pclange_;
double_lange pdlange_, pzlange_;

static const struct {
    gemm *gemm;
    getrf *getrf;
    getrs *getrs;
} routines[] = {[CROUT_F32] = {psgemm_, psgetrf_, psgetrs_},
                [CROUT_F64] = {pdgemm_, pdgetrf_, pdgetrs_},
                [CROUT_C64] = {pcgemm_, pcgetrf_, pcgetrs_},
                [CROUT_C128] = {pzgemm_, pzgetrf_, pzgetrs_}};

static const int one = 1;

/* Storage for one entry of any type. */
typedef union number {
    float singles[2];
    double doubles[2];
} number;

static number real_number(int type, double value)
{
    return is_single(type) ? (number){.singles = {(float)value, 0}} : (number){.doubles = {value, 0}};
}

enum { USUAL_DEPTH = 32, MAX_DEPTH = 2048, MIN_STEPS = 8 };

static int product_depth = USUAL_DEPTH;

/* ScaLAPACK asks this how deep its local products should be. Its own answer, 32, is too little for a GPU. */
int pilaenv_(const int *context, const char *type)
{
    (void)context, (void)type;
    return product_depth;
}

static void set_depth(int depth)
{
    product_depth = depth < USUAL_DEPTH ? USUAL_DEPTH : depth;
}

void scalapack_multiply(const matrix *a, const matrix *b, const matrix *c)
{
    /* Each step holds a panel of A and one of B, which must stay small beside a rank's share. */
    int processes = a->rows.processes > a->cols.processes ? a->rows.processes : a->cols.processes;
    int depth = a->cols.size / processes / MIN_STEPS;
    set_depth(depth < MAX_DEPTH ? depth : MAX_DEPTH);
    number alpha = real_number(c->local.type, 1), beta = real_number(c->local.type, 0);
    routines[c->local.type].gemm("N", "N", &c->rows.size, &c->cols.size, &a->cols.size, &alpha, WHOLE(a), WHOLE(b),
                                 &beta, WHOLE(c));
}

int scalapack_factor(const matrix *a, int *pivots)
{
    int info = 0;
    set_depth(a->rows.block);
    routines[a->local.type].getrf(&a->rows.size, &a->cols.size, WHOLE(a), pivots, &info);
    return info;
}

void scalapack_solve(const matrix *lu, const int *pivots, bool adjoint, const matrix *b, int first, int count)
{
    int info = 0, column = first + 1;
    routines[b->local.type].getrs(adjoint ? "C" : "N", &b->rows.size, &count, WHOLE(lu), pivots, b->local.data, &one,
                                  &column, b->descriptor, &info, 1);
}

bool scalapack_norm(job *world, const matrix *a, double *norm)
{
    int type = a->local.type;
    void *work = allocate(world, (size_t)a->cols.owned + (size_t)a->cols.block, sizeof(double));
    bool well = all_well(world);
    if (well && is_single(type))
        *norm = (is_complex(type) ? pclange_ : pslange_)("1", &a->rows.size, &a->cols.size, WHOLE(a), work, 1);
    else if (well)
        *norm = (is_complex(type) ? pzlange_ : pdlange_)("1", &a->rows.size, &a->cols.size, WHOLE(a), work, 1);
    free(work);
    return well;
}
