/* OpenBLAS and its LAPACK as the peer on the CPU, at several numbers of threads. A batch is an OpenMP loop of
 * single-threaded calls. */
#include "side.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORK_COLUMNS = 64, CACHE_LINE = 128 };

typedef void any_function(void);
typedef const int *size;

/* The routines for the current case's type. The trailing size_t are the lengths of Fortran's strings. */
static struct {
    void (*gemm)(const char *, const char *, size, size, size, const void *, const void *, size, const void *, size,
                 const void *, void *, size, size_t, size_t);
    void (*trsm)(const char *, const char *, const char *, const char *, size, size, const void *, const void *, size,
                 void *, size, size_t, size_t, size_t, size_t);
    void (*getrf)(size, size, void *, size, int *, int *);
    void (*gesv)(size, size, void *, size, int *, void *, size, int *);
    void (*getri)(size, void *, size, const int *, void *, size, int *);
    void (*potrf)(const char *, size, void *, size, int *, size_t);
    void (*potri)(const char *, size, void *, size, int *, size_t);
    void (*posv)(const char *, size, size, void *, size, void *, size, int *, size_t);
    void (*herk)(const char *, const char *, size, size, const void *, const void *, size, const void *, void *, size,
                 size_t, size_t);
    void (*geqrf)(size, size, void *, size, void *, void *, size, int *);
    void (*gels)(const char *, size, size, size, void *, size, void *, size, void *, size, int *, size_t);
    void (*set_threads)(int);
    int (*threads)(void);
    char *work; /* for each thread, its pivots and then LAPACK's workspace */
    size_t pivot_bytes, bytes_per_thread;
} lapack;

static any_function *find(const char *letter, const char *name)
{
    static void *library;
    const char *chosen = getenv("CROUT_BLAS");
    if (!library)
        library = dlopen(chosen && *chosen ? chosen : "libopenblas.so.0", RTLD_LAZY);
    if (!library)
        give_up("%s", dlerror());
    union {
        void *object;
        any_function *function;
    } found = {NULL};
    for (int prefixed = 0; prefixed < 2 && !found.object; prefixed++) {
        char symbol[64];
        (void)snprintf(symbol, sizeof symbol, "%s%s%s", prefixed ? "scipy_" : "", letter, name);
        found.object = dlsym(library, symbol);
    }
    if (!found.object)
        give_up("the CPU peer must be OpenBLAS with LAPACK, but has no %s%s", letter, name);
    return found.function;
}

#define BIND(field, letter, name) (lapack.field = (__typeof__(lapack.field))find(letter, name))

static void *member_data(crout_view batch, int64_t member)
{
    return (char *)batch.data + member * batch.batch_stride * parts_of(batch.type) * (has_floats(batch.type) ? 4 : 8);
}

static void run_member(const side *s, int64_t member, char *work)
{
    static const float float_one[2] = {1, 0};
    static const double double_one[2] = {1, 0}, zero[2] = {0, 0};
    const bench_case *c = &s->task;
    const void *one = has_floats(c->type) ? (const void *)float_one : double_one;
    void *a = member_data(s->operands.a, member), *x = member_data(s->operands.x, member);
    int m = (int)c->m, n = (int)c->n, k = (int)c->k, work_entries = (m > n ? m : n) * WORK_COLUMNS, info = 0,
        *pivots = (int *)work;
    bool transposed = c->variants & TRANSPOSED;
    const char *triangle = s->route ? "U" : "L";
    switch (c->operation) {
    case GRAM: lapack.herk(triangle, "N", &m, &k, one, a, &m, zero, x, &m, 1, 1); break;
    case CHOLESKY: lapack.potrf(triangle, &m, x, &m, &info, 1); break;
    case SOLVE_SPD: lapack.posv(triangle, &m, &n, a, &m, x, &m, &info, 1); break;
    case INV_SPD:
        lapack.potrf(triangle, &m, x, &m, &info, 1);
        lapack.potri(triangle, &m, x, &m, &info, 1);
        break;
    case MUL:
        lapack.gemm(transposed ? "T" : "N", "N", &m, &n, &k, one, a, transposed ? &k : &m,
                    member_data(s->operands.b, member), &k, c->accumulates ? one : zero, x, &m, 1, 1);
        break;
    case TRSM: lapack.trsm("L", "U", "N", "N", &m, &n, one, a, &m, x, &m, 1, 1, 1, 1); break;
    case SOLVE: lapack.gesv(&m, &n, a, &m, pivots, x, &m, &info); break;
    case LU:
    case DET: lapack.getrf(&m, &n, x, &m, pivots, &info); break;
    case INV:
        lapack.getrf(&m, &n, x, &m, pivots, &info);
        lapack.getri(&m, x, &m, pivots, work + lapack.pivot_bytes, &work_entries, &info);
        break;
    case QR:
        lapack.geqrf(&m, &n, x, &m, member_data(s->operands.tau, member), work + lapack.pivot_bytes, &work_entries,
                     &info);
        break;
    case LSTSQ: lapack.gels("N", &m, &k, &n, a, &m, x, &m, work + lapack.pivot_bytes, &work_entries, &info, 1); break;
    case ADD:
    case COPY:
    case NORM:
    case LU_SOLVE: give_up("OpenBLAS is no peer for this operation");
    }
}

/* The whole OpenMP team starts even if only some of it works. A smaller team would end the other threads, and crout,
 * which runs next, would be timed making them again. */
static void run_batch(const side *s)
{
#pragma omp parallel if (s->threads > 1)
    {
        int64_t thread = omp_get_thread_num(), count = s->task.count;
        int workers = s->threads < omp_get_num_threads() ? s->threads : omp_get_num_threads();
        int64_t end = thread < workers ? count * (thread + 1) / workers : 0;
        for (int64_t member = count * thread / workers; member < end; member++)
            run_member(s, member, lapack.work + (size_t)thread * lapack.bytes_per_thread);
    }
}

/* crout uses the same OpenBLAS, so its number of threads is put back. */
static bool run(const side *s)
{
    int blas_threads = lapack.threads();
    lapack.set_threads(s->task.count == 1 ? s->threads : 1);
    if (s->task.count == 1)
        run_member(s, 0, lapack.work);
    else
        run_batch(s);
    lapack.set_threads(blas_threads);
    return true;
}

/* Says what X starts from and whether A is overwritten. Returns false if OpenBLAS is no peer for the operation. */
static bool describe_call(side *s)
{
    switch (s->task.operation) {
    case MUL: s->start = s->task.accumulates ? FROM_ADDEND : FROM_NOTHING; return true;
    case TRSM: s->start = FROM_B; return true;
    case GRAM: return true;
    case LSTSQ:
    case SOLVE_SPD:
    case SOLVE:
        s->start = FROM_B;
        s->spoils_a = true;
        return true;
    case LU:
    case DET:
    case QR:
    case CHOLESKY:
    case INV_SPD:
    case INV: s->start = FROM_A; return true;
    case ADD:
    case COPY:
    case NORM:
    case LU_SOLVE: break;
    }
    return false;
}

static void prepare(const bench_case *c)
{
    const char *letter = (const char *[]){"s", "d", "c", "z"}[c->type - CROUT_F32];
    BIND(gemm, letter, "gemm_");
    BIND(trsm, letter, "trsm_");
    BIND(getrf, letter, "getrf_");
    BIND(gesv, letter, "gesv_");
    BIND(getri, letter, "getri_");
    BIND(potrf, letter, "potrf_");
    BIND(potri, letter, "potri_");
    BIND(posv, letter, "posv_");
    BIND(geqrf, letter, "geqrf_");
    BIND(gels, letter, "gels_");
    BIND(herk, letter, parts_of(c->type) == 2 ? "herk_" : "syrk_");
    BIND(set_threads, "", "openblas_set_num_threads");
    BIND(threads, "", "openblas_get_num_threads");
    lapack.pivot_bytes = ((size_t)c->m * sizeof(int) / CACHE_LINE + 1) * CACHE_LINE;
    lapack.bytes_per_thread =
        lapack.pivot_bytes + (size_t)(c->m > c->n ? c->m : c->n) * WORK_COLUMNS * crout_type_size(c->type) + CACHE_LINE;
    lapack.work = buffer(CROUT_CPU, SLOT_PEER_WORK, (size_t)omp_get_max_threads() * lapack.bytes_per_thread);
}

/* There is a side for all the threads, for half of them, and so on down to one. A definite matrix gets each
 * side twice, for its lower and its upper triangle. */
int lapack_sides(const bench_case *c, side *sides)
{
    static char names[MAX_PEERS][40];
    side model = {.task = *c, .operands = operands_of(c), .run = run};
    if (!describe_call(&model))
        return 0;
    prepare(c);
    int made = 0, routes = traits_of(c->operation).a == DEFINITE ? 2 : 1;
    for (int threads = omp_get_max_threads(); threads > 0; threads /= 2)
        for (int route = 0; route < routes && made < MAX_PEERS; route++, made++) {
            (void)snprintf(names[made], sizeof names[made], "OpenBLAS%s on %d thread%s", route ? " upper" : "", threads,
                           threads > 1 ? "s" : "");
            sides[made] = model;
            sides[made].name = names[made];
            sides[made].threads = threads;
            sides[made].route = route;
        }
    return made;
}
