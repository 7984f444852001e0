/* Each function does one job twice on the same device memory: through cuBLAS or cuSOLVER into `theirs`, and through
 * crout into `ours`. Both start as copies of B. docs/porting.md goes with this file. */
#include <crout.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 40, LD = 48, ENTRIES = LD * N, WORK = 1 << 20, SKIPPED = 77 };

static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static double *a, *b, *theirs, *ours, *factors, *work, *tau;
static int *pivots, *info;
static const double one = 1, two = 2;

#define CHECK(call) require((call) == 0, #call)

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s failed. crout last said: %s\n", what, crout_last_error());
        exit(1);
    }
}

/* cuBLAS's pointer, sizes and leading dimension are one view. */
static crout_view matrix(double *data, int rows, int cols)
{
    return crout_on_device(crout_block(crout_by_cols(data, LD, cols), 0, 0, rows, cols), 0);
}

static crout_view square(double *data)
{
    return matrix(data, N, N);
}

static void product(void)
{
    CHECK(cublasDgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, N, N, N, &two, a, LD, b, LD, &one, theirs, LD));

    CHECK(crout_mul_scaled(NULL, crout_real(2), crout_transposed(square(a)), square(b), crout_real(1), square(ours)));
}

static void batch_of_products(void)
{
    const long long step = 4LL * LD;
    CHECK(cublasDgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, a, LD, step, b, LD, step, &one,
                                    theirs, LD, step, N / 4));

    CHECK(crout_mul_scaled(NULL, crout_real(1), crout_batch(matrix(a, 4, 4), N / 4),
                           crout_batch(matrix(b, 4, 4), N / 4), crout_real(1), crout_batch(matrix(ours, 4, 4), N / 4)));
}

/* cuBLAS names the triangle that is stored. crout names that of the view, which a transpose turns over. */
static void triangular_solve(void)
{
    CHECK(cublasDtrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, N, N, &two, a,
                      LD, theirs, LD));

    CHECK(crout_trsm(NULL, CROUT_LOWER, crout_real(2), crout_transposed(square(a)), square(ours), square(ours), NULL));
}

static void solve(void)
{
    CHECK(cusolverDnDgetrf(solver, N, N, factors, LD, work, pivots, info));
    CHECK(cusolverDnDgetrs(solver, CUBLAS_OP_N, N, N, factors, LD, pivots, theirs, LD, info));

    CHECK(crout_solve(NULL, square(a), square(ours), square(ours), NULL));
}

/* Factors can go from one library to the other, but cuSOLVER's pivots count from 1 and crout's from 0. */
static void solve_from_their_factors(void)
{
    int32_t from_zero[N];
    CHECK(cusolverDnDgetrf(solver, N, N, factors, LD, work, pivots, info));
    CHECK(cusolverDnDgetrs(solver, CUBLAS_OP_T, N, N, factors, LD, pivots, theirs, LD, info));

    CHECK(cudaMemcpy(from_zero, pivots, sizeof from_zero, cudaMemcpyDeviceToHost));
    for (int i = 0; i < N; i++)
        from_zero[i]--;
    CHECK(crout_lu_solve(NULL, CROUT_TRANSPOSE, square(factors), crout_by_cols(from_zero, N, 1), square(ours),
                         square(ours), NULL));
}

static void positive_definite_solve(void)
{
    CHECK(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, N, factors, LD, work, WORK, info));
    CHECK(cusolverDnDpotrs(solver, CUBLAS_FILL_MODE_LOWER, N, N, factors, LD, theirs, LD, info));

    CHECK(crout_solve_spd(NULL, CROUT_LOWER, square(a), square(ours), square(ours), NULL));
}

static void qr(void)
{
    CHECK(cusolverDnDgeqrf(solver, N, N / 2, theirs, LD, tau, work, WORK, info));

    CHECK(crout_qr(NULL, matrix(ours, N, N / 2), matrix(ours, N, N / 2), matrix(tau, N / 2, 1), NULL));
}

static void compare(const char *name, void (*job)(void))
{
    static double found[2][ENTRIES];
    CHECK(cudaMemcpy(factors, a, sizeof found[0], cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy(theirs, b, sizeof found[0], cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy(ours, b, sizeof found[0], cudaMemcpyDeviceToDevice));
    job();
    CHECK(crout_wait(NULL)); /* in place of reading `info` */
    CHECK(cudaMemcpy(found[0], theirs, sizeof found[0], cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(found[1], ours, sizeof found[0], cudaMemcpyDeviceToHost));
    for (int i = 0; i < ENTRIES; i++)
        require(fabs(found[0][i] - found[1][i]) < 1e-11, name);
    printf("%s: the results agree\n", name);
}

int main(void)
{
    static double entries[2][ENTRIES];
    if (crout_gpu_count() == 0) {
        printf("%s\n", crout_last_error());
        return SKIPPED;
    }
    for (int i = 0; i < ENTRIES; i++) {
        entries[0][i] = sin((double)i * i) + (i % LD == i / LD ? N : 0);
        entries[1][i] = cos((double)i * i);
    }
    double **arrays[] = {&a, &b, &theirs, &ours, &factors, &tau, &work};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        CHECK(cudaMalloc((void **)arrays[i], WORK * sizeof(double)));
    CHECK(cudaMalloc((void **)&pivots, N * sizeof(int)));
    CHECK(cudaMalloc((void **)&info, sizeof(int)));
    CHECK(cudaMemcpy(a, entries[0], sizeof entries[0], cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(b, entries[1], sizeof entries[0], cudaMemcpyHostToDevice));
    CHECK(cublasCreate(&blas));
    CHECK(cusolverDnCreate(&solver));

    compare("gemm", product);
    compare("gemmStridedBatched", batch_of_products);
    compare("trsm", triangular_solve);
    compare("getrf and getrs", solve);
    compare("getrs", solve_from_their_factors);
    compare("potrf and potrs", positive_definite_solve);
    compare("geqrf", qr);
    return 0;
}
