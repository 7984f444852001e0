#include "cpu/blas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { CBLAS_BY_COLUMNS = 102, CBLAS_PLAIN = 111, CBLAS_TRANSPOSED = 112, CBLAS_ADJOINT = 113 };

typedef void any_function(void);
typedef void sgemm(int, int, int, int, int, int, float, const void *, int, const void *, int, float, void *, int);
typedef void dgemm(int, int, int, int, int, int, double, const void *, int, const void *, int, double, void *, int);
typedef void complex_gemm(int, int, int, int, int, int, const void *, const void *, int, const void *, int,
                          const void *, void *, int);

static struct {
    any_function *gemm[CROUT_C128 + 1];
    bool loaded;
    char text[512]; /* the description, or the problem */
} blas;

static any_function *find_function(void *library, const char *prefix, const char *name)
{
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    union {
        void *object;
        any_function *function;
    } found = {dlsym(library, symbol)};
    return found.function;
}

static bool bind_functions(void *library, const char *file, const char *prefix)
{
    static const char *const names[] = {NULL, "cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm"};
    for (int type = CROUT_F32; type <= CROUT_C128; type++) {
        blas.gemm[type] = find_function(library, prefix, names[type]);
        if (!blas.gemm[type])
            return false;
    }
    const char *(*configuration)(void) = (const char *(*)(void))find_function(library, prefix, "openblas_get_config");
    (void)snprintf(blas.text, sizeof blas.text, "%s", configuration ? configuration() : file);
    return true;
}

/* Returns why it can't be used, or NULL. */
static const char *open_library(const char *file)
{
#if defined(RTLD_DEEPBIND) && !defined(CROUT_SANITIZED)
    /* Its calls to itself must not land in a preloaded BLAS, which may be crout. Sanitizers refuse the flag. */
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
#else
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
#endif
    if (!library)
        return dlerror();
    blas.loaded = bind_functions(library, file, "") || bind_functions(library, file, "scipy_");
    return blas.loaded ? NULL : "it has no cblas_dgemm with 32-bit dimensions";
}

static void load(void)
{
    /* The first is found only where the Python package has loaded it. */
    static const char *const usual[] = {"libscipy_openblas.so", "libopenblas.so.0", "libflexiblas.so.3",
                                        "libcblas.so.3", "libblas.so.3"};
    const char *chosen = secure_getenv("CROUT_BLAS");
    if (chosen && *chosen) {
        const char *problem = open_library(chosen);
        if (problem)
            (void)snprintf(blas.text, sizeof blas.text, "CROUT_BLAS names %s, which can't be used: %s", chosen,
                           problem);
        return;
    }
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        if (!open_library(usual[i]))
            return;
    }
    (void)snprintf(blas.text, sizeof blas.text, "%s",
                   "no BLAS was found for the CPU; install OpenBLAS (libopenblas0 on Debian and Ubuntu), or set "
                   "CROUT_BLAS to the path of a CBLAS library");
}

const char *blas_description(const char **problem)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    *problem = blas.text;
    return blas.loaded ? blas.text : NULL;
}

/* 0 unless `a` is a column-major matrix whose sizes fit 32 bits. */
static int leading_dimension(view a)
{
    int64_t leading = a.cols == 1 ? a.rows : a.col_stride;
    bool by_columns = (a.rows == 1 || a.row_stride == 1) && leading >= a.rows;
    return by_columns && leading <= INT32_MAX && a.cols <= INT32_MAX ? (int)leading : 0;
}

typedef struct operand {
    int form, leading;
} operand;

static operand as_operand(view a)
{
    if (!is_conjugated(a) && leading_dimension(a))
        return (operand){CBLAS_PLAIN, leading_dimension(a)};
    return (operand){is_conjugated(a) ? CBLAS_ADJOINT : CBLAS_TRANSPOSED, leading_dimension(transposed(a))};
}

static void multiply_member(view c, scalar alpha, view a, view b, scalar beta)
{
    operand left = as_operand(a), right = as_operand(b);
    int leading = leading_dimension(c), m = (int)c.rows, n = (int)c.cols, k = (int)a.cols;
    if (c.type == CROUT_F32) {
        ((sgemm *)blas.gemm[c.type])(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, (float)alpha.re, a.data,
                                     left.leading, b.data, right.leading, (float)beta.re, c.data, leading);
    } else if (c.type == CROUT_F64) {
        ((dgemm *)blas.gemm[c.type])(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, alpha.re, a.data, left.leading,
                                     b.data, right.leading, beta.re, c.data, leading);
    } else {
        float singles[2][2] = {{(float)alpha.re, (float)alpha.im}, {(float)beta.re, (float)beta.im}};
        const void *first = c.type == CROUT_C64 ? (void *)singles[0] : (void *)&alpha;
        const void *second = c.type == CROUT_C64 ? (void *)singles[1] : (void *)&beta;
        ((complex_gemm *)blas.gemm[c.type])(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, first, a.data,
                                            left.leading, b.data, right.leading, second, c.data, leading);
    }
}

static bool multiply_by_columns(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (!leading_dimension(c) || !as_operand(a).leading || !as_operand(b).leading)
        return false;
    const char *problem = NULL;
    if (!blas_description(&problem))
        queue_fail(q, CROUT_NO_DEVICE, "%s", problem);
    for (int64_t member = 0; member < c.count && queue_ok(q); member++)
        multiply_member(members(c, member, 1), alpha, members(a, member, 1), members(b, member, 1), beta);
    return true;
}

bool blas_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    return multiply_by_columns(q, c, alpha, a, b, beta) ||
           multiply_by_columns(q, transposed(c), alpha, transposed(b), transposed(a), beta);
}
