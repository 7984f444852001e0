#include "residual.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef enum entries { ALL, BELOW_DIAGONAL, UPPER_TRIANGLE } entries;

/* A column of W, by SplitMix64's finaliser. The weights have variance 1, so |w r| is about the 2-norm of r. */
static sketch weights_of_row(int row)
{
    sketch weights = {0};
    for (int k = 0; k < SKETCH_ROWS; k++) {
        uint64_t bits = ((uint64_t)row * SKETCH_ROWS + (uint64_t)k + 1) * 0x9e3779b97f4a7c15U;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
        weights.sums[k] = sqrt(3) * ((double)(bits ^ bits >> 31) * 0x1p-63 - 1);
    }
    return weights;
}

static double complex entry_at(const matrix *a, int i, int j)
{
    int64_t at = i + (int64_t)j * a->rows.owned;
    if (!is_complex(a->local.type))
        return part_at(a->local.data, a->local.type, at);
    return CMPLX(part_at(a->local.data, a->local.type, 2 * at), part_at(a->local.data, a->local.type, 2 * at + 1));
}

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static void reduce(sketch *columns, int count, MPI_Op operation)
{
    MPI_Allreduce(MPI_IN_PLACE, columns, count * (int)(sizeof *columns / sizeof(double)), MPI_DOUBLE, operation,
                  MPI_COMM_WORLD);
}

/* Clears the sketches, and gives each the exponent of its column's largest entry. */
static void find_exponents(const matrix *a, int first, int count, sketch *columns)
{
    for (int column = 0; column < count; column++) {
        int j = owned_index(a->cols, first + column);
        double largest = DBL_MIN;
        for (int i = 0; j >= 0 && i < a->rows.owned; i++) {
            double complex entry = entry_at(a, i, j);
            double size = fabs(creal(entry)) > fabs(cimag(entry)) ? fabs(creal(entry)) : fabs(cimag(entry));
            largest = size > largest ? size : largest;
        }
        columns[column] = (sketch){.exponent = logb(fmin(largest, DBL_MAX))};
    }
    reduce(columns, count, MPI_MAX);
}

/* Adds the part of `height` local rows, from `top`, to the sums of the columns that this rank holds. */
static void add_rows(const sketch *weights, const matrix *a, entries which, int top, int height, int first, int count,
                     sketch *product)
{
    int global_top = global_index(a->rows, top);
    for (int column = 0; column < count; column++) {
        int j = owned_index(a->cols, first + column), below = first + column + 1 - global_top;
        if (j < 0)
            continue;
        int start = which == BELOW_DIAGONAL && below > 0 ? below : 0;
        int stop = which == UPPER_TRIANGLE && below < height ? below : height;
        sketch sum = product[column];
        double scale = ldexp(1, -(int)sum.exponent);
        for (int i = start; i < stop; i++) {
            double complex entry = entry_at(a, top + i, j) * scale;
            sum.squares += squared(entry);
            for (int k = 0; k < SKETCH_ROWS; k++)
                sum.sums[k] += cimag(entry) == 0 ? weights[i].sums[k] * creal(entry) : weights[i].sums[k] * entry;
        }
        product[column] = sum;
    }
}

/* Sets `product` to `left`, or W if that is NULL, times those entries of `count` columns of A. */
static void multiply(const sketch *left, const matrix *a, entries which, int first, int count, sketch *product)
{
    enum { MAX_HEIGHT = 256 };
    sketch weights[MAX_HEIGHT];
    /* L's entries are at most about 1, whatever the size of U's in the same column. */
    if (which == BELOW_DIAGONAL)
        memset(product, 0, (size_t)count * sizeof *product);
    else
        find_exponents(a, first, count, product);
    /* Each step takes rows of one block, which are consecutive in the whole matrix too. */
    for (int top = 0, height = 0; top < a->rows.owned; top += height) {
        for (height = 0; height < MAX_HEIGHT && top + height < a->rows.owned; height++) {
            int row = global_index(a->rows, top + height);
            if (row != global_index(a->rows, top) + height)
                break;
            weights[height] = left ? left[row] : weights_of_row(row);
            for (int k = 0; k < SKETCH_ROWS; k++)
                weights[height].sums[k] *= exp2(weights[height].exponent);
        }
        add_rows(weights, a, which, top, height, first, count, product);
    }
    /* Every rank holds the exponents, and the sum must count them once. */
    for (int column = 0; column < count && (a->rows.process > 0 || a->cols.process > 0); column++)
        product[column].exponent = 0;
    reduce(product, count, MPI_SUM);
}

void sketch_columns(const matrix *a, int first, int count, sketch *of_a)
{
    multiply(NULL, a, ALL, first, count, of_a);
}

/* Estimates the 2-norm of the difference of two columns, as a multiple of `unit` times 2^exponent. */
static double distance(const sketch *a, const sketch *b, double exponent, double unit)
{
    double sum = 0;
    for (int k = 0; k < SKETCH_ROWS; k++)
        sum += squared((a->sums[k] * exp2(a->exponent - exponent) - b->sums[k] * exp2(b->exponent - exponent)) / unit);
    return sqrt(sum / SKETCH_ROWS);
}

double solution_error(const sketch *of_a, double norm, const sketch *of_b, const matrix *x, int first, int count,
                      sketch *work)
{
    double worst = 0, underflow = (is_single(x->local.type) ? FLT_MIN : DBL_MIN) * sqrt(x->rows.size);
    multiply(of_a, x, ALL, first, count, work);
    for (int j = 0; j < count; j++) {
        /* Near underflow, rounding errors stop shrinking with X and B. */
        double size = norm * sqrt(work[j].squares) + (norm + 1) * ldexp(underflow, -(int)work[j].exponent);
        worst = worse(worst, distance(&of_b[j], &work[j], work[j].exponent, size));
    }
    return worst;
}

double factors_error(const sketch *of_a, double norm, const matrix *lu, const int *swaps, sketch *work)
{
    int n = lu->rows.size;
    sketch *weights = work, *lower = work + n, *product = work;
    for (int i = 0; i < n; i++)
        weights[i] = weights_of_row(i);
    for (int i = 0; i < n; i++) {
        sketch kept = weights[i];
        weights[i] = weights[swaps[i] - 1];
        weights[swaps[i] - 1] = kept;
    }
    multiply(weights, lu, BELOW_DIAGONAL, 0, n, lower);
    for (int j = 0; j < n; j++)
        for (int k = 0; k < SKETCH_ROWS; k++)
            lower[j].sums[k] += weights[j].sums[k]; /* L's diagonal of ones */
    multiply(lower, lu, UPPER_TRIANGLE, 0, n, product);

    double worst = 0;
    for (int j = 0; j < n && norm > 0; j++)
        worst = worse(worst, distance(&of_a[j], &product[j], 0, norm));
    return worst;
}
