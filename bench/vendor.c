/* cuBLAS and cuSOLVER as peers, by each route that can be their fastest. */
#include "vendor.h"
#include "gpu.h"

#include <stdio.h>

cublasHandle_t blas;
cusolverDnHandle_t solver;
cusolverDnParams_t solver_defaults;
vendor_case now;

static bool multiply(const bench_case *c)
{
    void *a = now.o.a.data, *b = now.o.b.data, *x = now.o.x.data;
    const void *beta = c->accumulates ? now.one : now.zero;
    bool transposed = c->variants & TRANSPOSED;
    cublasOperation_t form = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    int m = now.m, n = now.n, k = now.k, leading = transposed ? k : m;
    if (c->operation == ADD)
        return BLAS(geam, form, CUBLAS_OP_N, m, n * now.count, now.one, a, leading, now.one, b, m, x, m);
    if (now.count > 1)
        return BLAS(gemmStridedBatched, form, CUBLAS_OP_N, m, n, k, now.one, a, leading, c->m * c->k, b, k, c->k * c->n,
                    beta, x, m, c->m * c->n, now.count);
    if (n == 1)
        return BLAS(gemv, form, leading, transposed ? m : k, now.one, a, leading, b, 1, beta, x, 1);
    return BLAS(gemm, form, CUBLAS_OP_N, m, n, k, now.one, a, leading, b, k, beta, x, m);
}

/* Solves in X with one triangle of the packed factors, or with the upper one that a trsm case has in their place. */
static bool solve_with_factor(const bench_case *c, cublasFillMode_t triangle, cublasOperation_t form)
{
    cublasDiagType_t diagonal = triangle == CUBLAS_FILL_MODE_LOWER ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    return BLAS(trsm, CUBLAS_SIDE_LEFT, triangle, form, diagonal, now.m, now.n, now.one, now.factors, now.m,
                now.o.x.data, now.m);
}

static bool solve_triangular(const bench_case *c)
{
    if (now.count > 1)
        return BLAS(trsmBatched, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, now.m,
                    now.n, now.one, now.factor_pointers, now.m, now.x_pointers, now.m, now.count);
    return solve_with_factor(c, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N);
}

static bool factor(const bench_case *c)
{
    if (now.count > 1)
        return now.m == now.k && BLAS(getrfBatched, now.m, now.factor_pointers, now.m, now.pivots, now.info, now.count);
    return !cusolverDnXgetrf(solver, solver_defaults, now.m, now.k, now.type, now.factors, now.m, now.pivots, now.type,
                             now.work, now.work_bytes, now.host_work, now.host_work_bytes, now.info);
}

/* The routes through trsv and trsm are spared the row swaps, which favours the peer. */
static bool substitute(const bench_case *c, int route)
{
    int m = now.m, refused = 0;
    void *x = now.o.x.data;
    if (now.count > 1 && c->operation == INV)
        return BLAS(getriBatched, m, now.factor_pointers, m, now.pivots, now.x_pointers, m, now.info, now.count);
    if (now.count > 1)
        return BLAS(getrsBatched, CUBLAS_OP_N, m, now.n, now.factor_pointers, m, now.pivots, now.x_pointers, m,
                    &refused, now.count);
    if (route == BY_TRSV)
        return BLAS(trsv, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, m, now.factors, m, x, 1) &&
               BLAS(trsv, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, m, now.factors, m, x, 1);
    if (route == BY_TRSM)
        return solve_with_factor(c, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N) &&
               solve_with_factor(c, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N);
    if (route == BY_TRANSPOSED_TRSM)
        return solve_with_factor(c, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T) &&
               solve_with_factor(c, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T);
    return !cusolverDnXgetrs(solver, solver_defaults, CUBLAS_OP_N, m, now.n, now.type, now.factors, m, now.pivots,
                             now.type, x, m, now.info);
}

static bool solve_refined(int route)
{
    int steps = 0;
    return !cusolverDnIRSXgesv(solver, now.refinement[route], now.refinement_report[route], now.m, now.n, now.o.a.data,
                               now.m, now.o.b.data, now.m, now.o.x.data, now.m, now.work, now.work_bytes, &steps,
                               now.info);
}

static bool run_on_device(const side *s)
{
    const bench_case *c = &s->task;
    if (s->route >= REFINED_F32)
        return solve_refined(s->route);
    if (s->route == BY_MATINV)
        return BLAS(matinvBatched, now.m, now.factor_pointers, now.m, now.x_pointers, now.m, now.info, now.count);
    switch (c->operation) {
    case NORM:
    case COPY:
        return !cudaMemcpyAsync(now.o.x.data, now.o.a.data, bytes_of(now.o.a), cudaMemcpyDeviceToDevice, gpu_stream());
    case ADD:
    case MUL: return multiply(c);
    case TRSM: return solve_triangular(c);
    case LU_SOLVE: return substitute(c, s->route);
    case LU:
    case DET: return factor(c);
    case SOLVE:
    case INV: return factor(c) && substitute(c, s->route);
    case GRAM: return run_gram(c, s->route);
    case CHOLESKY:
    case SOLVE_SPD:
    case INV_SPD: return run_definite(c, s->route);
    case QR:
    case LSTSQ: return run_qr(c);
    }
    return false;
}

static bool run_from_host(const side *s)
{
    const operands *host = &s->operands;
    if (s->start != FROM_A)
        gpu_copy(now.o.a.data, host->a.data, bytes_of(host->a));
    if (host->b.data && s->start != FROM_B)
        gpu_copy(now.o.b.data, host->b.data, bytes_of(host->b));
    if (s->start == FROM_IDENTITY)
        fill(&s->task, now.o.x, FROM_IDENTITY);
    else if (s->start != FROM_NOTHING)
        gpu_copy(now.o.x.data, host->x.data, bytes_of(host->x));
    bool done = run_on_device(s);
    if (traits_of(s->task.operation).result != DETERMINANT)
        gpu_copy(host->x.data, now.o.x.data, bytes_of(host->x));
    gpu_wait();
    return done;
}

/* Returns the bytes of workspace that the route needs. */
static size_t prepare_refinement(const bench_case *c, int route)
{
    static const cusolverPrecType_t lowest[][2] = {
        {CUSOLVER_R_32F, CUSOLVER_C_32F}, {CUSOLVER_R_TF32, CUSOLVER_C_TF32}, {CUSOLVER_R_16F, CUSOLVER_C_16F}};
    bool is_complex = c->type == CROUT_C128;
    cusolverDnIRSParams_t *settings = &now.refinement[route];
    size_t bytes = 0;
    require(*settings ||
                !(cusolverDnIRSParamsCreate(settings) || cusolverDnIRSInfosCreate(&now.refinement_report[route])),
            "cusolverDnIRSParamsCreate");
    require(!cusolverDnIRSParamsSetSolverPrecisions(*settings, is_complex ? CUSOLVER_C_64F : CUSOLVER_R_64F,
                                                    lowest[route - REFINED_F32][is_complex]) &&
                !cusolverDnIRSParamsSetRefinementSolver(*settings, route == REFINED_F32 ? CUSOLVER_IRS_REFINE_CLASSICAL
                                                                                        : CUSOLVER_IRS_REFINE_GMRES) &&
                !cusolverDnIRSXgesv_bufferSize(solver, *settings, now.m, now.n, &bytes),
            "cusolverDnIRSXgesv_bufferSize");
    return bytes;
}

static bool offers(const bench_case *c, enum route route)
{
    bool single = c->count == 1, substitutes = c->operation == SOLVE || c->operation == LU_SOLVE;
    switch (route) {
    case PLAIN: return c->operation != ADD || single || !(c->variants & TRANSPOSED);
    case BY_TRSV: return single && (substitutes || c->operation == SOLVE_SPD) && c->n == 1;
    case BY_TRSM: return single && (c->operation == INV || (substitutes && c->n > 1));
    case BY_TRANSPOSED_TRSM: return single && c->operation == INV;
    case BY_MATINV: return !single && c->operation == INV && c->m <= 32;
    case UPPER_FORM: return traits_of(c->operation).a == DEFINITE || (single && c->operation == GRAM);
    case BY_POTRS: return single && c->operation == INV_SPD;
    case BY_GEMM: return single && c->operation == GRAM;
    case REFINED_F32:
    case REFINED_TF32:
    case REFINED_F16:
        return single && c->operation == SOLVE && c->n == 1 && c->variants & (CHECKED | MIXED) && !has_floats(c->type);
    case ROUTE_COUNT: break;
    }
    return false;
}

static void prepare_solver(const bench_case *c)
{
    require(solver || !(cusolverDnCreate(&solver) || cusolverDnSetStream(solver, gpu_stream()) ||
                        cusolverDnCreateParams(&solver_defaults)),
            "cusolverDnCreate");
    now.work_bytes = now.host_work_bytes = 0;
    if (c->count == 1 && traits_of(c->operation).a == DEFINITE)
        ask_definite_workspace(c);
    else if (c->count == 1 && uses_qr(c))
        ask_qr_workspace(c);
    else if (c->count == 1)
        require(!cusolverDnXgetrf_bufferSize(solver, solver_defaults, now.m, now.k, now.type, now.factors, now.m,
                                             now.type, &now.work_bytes, &now.host_work_bytes),
                "cusolverDnXgetrf_bufferSize");
    for (int route = REFINED_F32; route < ROUTE_COUNT && offers(c, route); route++) {
        size_t bytes = prepare_refinement(c, route);
        now.work_bytes = bytes > now.work_bytes ? bytes : now.work_bytes;
    }
    now.work = buffer(0, SLOT_PEER_WORK, now.work_bytes + 1);
    now.host_work = buffer(CROUT_CPU, SLOT_PEER_WORK, now.host_work_bytes + 1);
}

/* Prepares for factors, or a triangle, that lie in `factors`. */
static void prepare_factors(const bench_case *c, crout_view factors)
{
    size_t count = (size_t)c->count;
    now.factors = factors.data;
    now.pivots = buffer(0, SLOT_PEER_PIVOTS, count * (size_t)c->m * sizeof(int64_t));
    now.info = buffer(0, SLOT_PEER_INFO, count * sizeof(int));
    if (count > 1) {
        now.factor_pointers = buffer(0, SLOT_PEER_POINTERS, 2 * count * sizeof(void *));
        now.x_pointers = (void **)now.factor_pointers + count;
        gpu_point_at_members(now.factor_pointers, factors);
        gpu_point_at_members(now.x_pointers, c->operation == QR ? now.o.tau : now.o.x);
    }
    if (traits_of(c->operation).a != TRIANGULAR)
        prepare_solver(c);
}

static void factor_in_advance(const bench_case *c)
{
    crout_view factors = moved_to(SLOT_PEER_FACTORS, now.o.a);
    prepare_factors(c, factors);
    fill(c, factors, FROM_A);
    require(factor(c), "getrf");
}

static void prepare(const bench_case *c)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    static const cuComplex float_one = {1, 0};
    static const cuDoubleComplex double_one = {1, 0}, zero = {0, 0};
    require(blas || !(cublasCreate(&blas) || cublasSetStream(blas, gpu_stream())), "cublasCreate");
    now.o = operands_on(0, c);
    now.m = (int)c->m;
    now.n = (int)c->n;
    now.k = (int)c->k;
    now.count = (int)c->count;
    now.type = types[c->type - CROUT_F32];
    now.one = has_floats(c->type) ? (const void *)&float_one : &double_one;
    now.zero = &zero;
    switch (c->operation) {
    case ADD:
    case NORM:
    case COPY:
    case GRAM:
    case MUL: break;
    case CHOLESKY:
    case QR:
    case LU: prepare_factors(c, now.o.x); break;
    case LU_SOLVE: factor_in_advance(c); break;
    case TRSM:
    case DET:
    case SOLVE:
    case SOLVE_SPD:
    case INV_SPD:
    case LSTSQ:
    case INV: prepare_factors(c, now.o.a); break;
    }
}

static const char *plain_name(const bench_case *c)
{
    switch (c->operation) {
    case NORM:
    case COPY: return "cudaMemcpy";
    case ADD:
    case MUL:
    case GRAM:
    case TRSM: break;
    case CHOLESKY:
    case SOLVE_SPD:
    case INV_SPD: return "cuSOLVER";
    case LU_SOLVE:
    case LU:
    case DET:
    case SOLVE:
    case QR:
    case LSTSQ:
    case INV: return c->count > 1 ? "cuBLAS" : "cuSOLVER";
    }
    return "cuBLAS";
}

static const char *name_of(const bench_case *c, int route)
{
    static const char *const routes[ROUTE_COUNT] = {
        [BY_TRSV] = "cuSOLVER with trsv",
        [BY_TRSM] = "cuSOLVER with trsm",
        [BY_TRANSPOSED_TRSM] = "cuSOLVER with transposed trsm",
        [BY_MATINV] = "cuBLAS matinv",
        [UPPER_FORM] = "cuSOLVER upper",
        [BY_POTRS] = "cuSOLVER with potrs",
        [BY_GEMM] = "cuBLAS gemm",
        [REFINED_F32] = "cuSOLVER IRS f32",
        [REFINED_TF32] = "cuSOLVER IRS tf32",
        [REFINED_F16] = "cuSOLVER IRS f16",
    };
    if (c->operation == GRAM && route == UPPER_FORM)
        return "cuBLAS upper";
    return route == PLAIN ? plain_name(c) : routes[route];
}

static start start_of(const bench_case *c, int route)
{
    switch (c->operation) {
    case MUL: return c->accumulates ? FROM_ADDEND : FROM_NOTHING;
    case TRSM:
    case LU_SOLVE:
    case SOLVE: return route >= REFINED_F32 ? FROM_NOTHING : FROM_B;
    case LSTSQ:
    case SOLVE_SPD: return FROM_B;
    case QR:
    case CHOLESKY:
    case LU: return FROM_A;
    case INV_SPD: return c->count > 1 || route == BY_POTRS ? FROM_IDENTITY : FROM_NOTHING;
    case INV: return c->count == 1 ? FROM_IDENTITY : FROM_NOTHING;
    case ADD:
    case NORM:
    case COPY:
    case GRAM:
    case DET: break;
    }
    return FROM_NOTHING;
}

int vendor_sides(const bench_case *c, side *sides)
{
    prepare(c);
    int made = 0;
    for (int route = PLAIN; route < ROUTE_COUNT; route++) {
        if (offers(c, route))
            sides[made++] = (side){name_of(c, route),
                                   *c,
                                   operands_of(c),
                                   start_of(c, route),
                                   .run = c->place == ON_DEVICE ? run_on_device : run_from_host,
                                   .route = route};
    }
    return made;
}

void describe_vendor(void)
{
    const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    int of_blas[3], of_solver[3];
    for (int i = 0; i < 3; i++)
        require(!cublasGetProperty(parts[i], &of_blas[i]) && !cusolverGetProperty(parts[i], &of_solver[i]),
                "asking for the versions of cuBLAS and cuSOLVER");
    printf("# vendor: cuBLAS %d.%d.%d and cuSOLVER %d.%d.%d\n", of_blas[0], of_blas[1], of_blas[2], of_solver[0],
           of_solver[1], of_solver[2]);
}
