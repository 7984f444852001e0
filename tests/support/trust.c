#include "support/trust.h"

#include "support/harness.h"

typedef long double complex long_number;

/* Spelled out, since the operator's care for NaN is slow. */
static long_number times(long_number a, long_number b)
{
    return creall(a) * creall(b) - cimagl(a) * cimagl(b) + (creall(a) * cimagl(b) + cimagl(a) * creall(b)) * I;
}

static void eliminate(long_number *rows, int64_t n, int64_t k)
{
    int64_t width = 2 * n, best = k;
    for (int64_t i = k; i < n; i++)
        best = cabsl(rows[i * width + k]) > cabsl(rows[best * width + k]) ? i : best;
    long_number inverse = 1 / rows[best * width + k];
    for (int64_t j = 0; j < width; j++) {
        long_number entry = times(rows[best * width + j], inverse);
        rows[best * width + j] = rows[k * width + j];
        rows[k * width + j] = entry;
    }
    for (int64_t i = 0; i < n; i++) {
        long_number factor = rows[i * width + k];
        for (int64_t j = k; i != k && j < width; j++)
            rows[i * width + j] -= times(factor, rows[k * width + j]);
    }
}

wide exact_inverse(wide a)
{
    int64_t n = a.rows;
    long_number *rows = case_memory((size_t)(2 * n * n) * sizeof *rows);
    wide inverse = wide_zeros(a.type, n, n, 1);
    FOR_EACH_ENTRY (inverse, i, j, m) {
        rows[2 * n * i + j] = *at(a, i, j, m);
        rows[2 * n * i + n + j] = i == j;
    }
    for (int64_t k = 0; k < n; k++)
        eliminate(rows, n, k);
    FOR_EACH_ENTRY (inverse, i, j, m)
        *at(inverse, i, j, m) = (wide_number)rows[2 * n * i + n + j];
    return inverse;
}

double exact_rcond(wide a)
{
    return 1 / (wide_norm(a, 0) * wide_norm(exact_inverse(a), 0));
}

double relative_error(wide x, wide wanted)
{
    double worst = 0;
    for (int64_t j = 0; j < x.cols; j++) {
        double error = 0, size = 0;
        for (int64_t i = 0; i < x.rows; i++) {
            error = worse_of(error, modulus_of(*at(x, i, j, 0) - *at(wanted, i, j, 0)));
            size = worse_of(size, modulus_of(*at(wanted, i, j, 0)));
        }
        worst = worse_of(worst, error / size);
    }
    return worst;
}

double backward_error(wide a, wide b, wide x)
{
    wide residual = wide_residual(1, a, x, 0, b, b), sizes = wide_product(wide_moduli(a), wide_moduli(x));
    double worst = 0;
    FOR_EACH_ENTRY (residual, i, j, m)
        worst = worse_of(worst, modulus_of(*at(residual, i, j, m)) /
                                    (creal(*at(sizes, i, j, m)) + modulus_of(*at(b, i, j, m))));
    return worst;
}

wide dependent_rows(int type, int64_t n)
{
    wide a = integer_matrix(type, n, n, 1, 50);
    for (int64_t j = 0; j < n; j++)
        *at(a, n - 1, j, 0) = *at(a, 0, j, 0) + *at(a, 1, j, 0);
    return a;
}

void set_member(wide batch, int64_t member, wide a)
{
    memcpy(at(batch, 0, 0, member), a.entries, (size_t)entry_count(a) * sizeof *a.entries);
}

bool expect_singular_either_way(crout_report report)
{
    return expect(report.verdict == CROUT_SINGULAR || report.verdict == CROUT_NEARLY_SINGULAR,
                  "a singular matrix got verdict %d, with rcond %g", report.verdict, report.rcond);
}

bool begin_checked_case(int64_t size, const char *label)
{
    return begin_case(size, "%s", label) && expect_ok(crout_set(ctx, CROUT_SETTING_CHECK, 1));
}
