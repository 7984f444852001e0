/* LAPACK's own solve, the yardstick where its ratio passes the limit. It is loaded only if that happens. */
#include "support/case.h"
#include "support/operand.h"
#include "support/ratios.h"
#include "support/runner.h"

#include <dlfcn.h>
#include <string.h>

typedef void gesv_function(const int *n, const int *columns, void *a, const int *lda, int *pivots, void *b,
                           const int *ldb, int *info);

static gesv_function *find_gesv(int type)
{
    static const char *const names[] = {"sgesv_", "dgesv_", "cgesv_", "zgesv_"};
    static void *library;
    if (!library)
        library = dlopen("libopenblas.so.0", RTLD_NOW);
    if (!library)
        library = dlopen("liblapack.so.3", RTLD_NOW);
    void *symbol = library ? dlsym(library, names[type - CROUT_F32]) : NULL;
    gesv_function *gesv;
    memcpy(&gesv, &symbol, sizeof gesv);
    return gesv;
}

double lapack_solution_ratio(wide a, wide b)
{
    gesv_function *gesv = find_gesv(a.type);
    if (!gesv)
        return NAN;
    int n = (int)a.rows, columns = (int)b.cols, info, *pivots = case_memory((size_t)n * sizeof *pivots);
    double worst = 0;
    put_operands_on(CROUT_CPU);
    for (int64_t m = 0; m < larger(a.count, b.count); m++) {
        view lu = in_out_of(wide_member(a, m), BY_COLS), x = in_out_of(wide_member(b, m), BY_COLS);
        gesv(&n, &columns, lu.data, &n, pivots, x.data, &n, &info);
        worst = worse_of(worst, solution_ratio(wide_member(a, m), wide_member(b, m), fetched(x)));
    }
    put_operands_on(config->data_device);
    return worst;
}
