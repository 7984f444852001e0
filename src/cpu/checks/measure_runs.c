/* Entrywise norms in one pass. Contiguous reals are summed in vectors, and again with care only if the range needs it.
 */
#include "base/squares.h"
#include "cpu/checks/checks.h"
#include "cpu/kernels.h"

typedef struct measuring {
    view out, a;
    crout_norm_kind kind;
} measuring;

typedef struct measure {
    square_sum squares;
    double largest;
} measure;

static inline double real_at(const void *reals, bool single, int64_t i)
{
    return single ? ((const float *)reals)[i] : ((const double *)reals)[i];
}

/* A maximum drops NaN, but a sum of magnitudes keeps it. */
static inline double plain_largest(const void *reals, bool single, int64_t length)
{
    double largest = 0, sum = 0;
#pragma omp simd reduction(max : largest) reduction(+ : sum)
    for (int64_t i = 0; i < length; i++) {
        double size = fabs(real_at(reals, single, i));
        largest = size > largest ? size : largest;
        sum += size;
    }
    return isnan(sum) ? sum : largest;
}

/* Returns false, having added nothing, if the entries need to be taken one by one. */
static bool add_contiguous(measure *m, crout_norm_kind kind, const void *reals, int type, int64_t length)
{
    if (kind == CROUT_NORM_MAX) {
        if (!is_complex(type))
            m->largest = worse(m->largest, is_single(type) ? plain_largest(reals, true, length)
                                                           : plain_largest(reals, false, length));
        return !is_complex(type);
    }
    length *= is_complex(type) ? 2 : 1;
    double sum = kernels_for(CROUT_F64)->sum_squares(reals, is_single(type), length);
    bool is_good = is_single(type) || is_moderate_sum(sum);
    m->squares.moderate += is_good ? sum : 0;
    return is_good;
}

static void add_entries(measure *m, crout_norm_kind kind, column c, int64_t first, int64_t end)
{
    if (c.stride == 1 && add_contiguous(m, kind, (char *)c.data + first * entry_bytes(c.type), c.type, end - first))
        return;
    for (int64_t i = first; i < end; i++) {
        scalar x = get(c, i);
        if (kind == CROUT_NORM_MAX) {
            m->largest = worse(m->largest, modulus(x));
        } else {
            add_square(&m->squares, x.re);
            add_square(&m->squares, x.im);
        }
    }
}

/* The piece's columns are runs. */
static void measure_piece(const void *data, piece p)
{
    const measuring *job = data;
    const view *a = &job->a;
    int64_t length = run_length(*a, job->out.rows);
    for (int64_t run = p.col; run < p.col + p.cols; run++) {
        int64_t col = run * length / a->rows, first = run * length - col * a->rows;
        int64_t end = smaller((run + 1) * length, a->rows * a->cols) - col * a->rows;
        for (int64_t member = p.member; member < p.member + p.count; member++) {
            measure m = {0};
            for (int64_t j = 0; j * a->rows < end; j++)
                add_entries(&m, job->kind, column_of(a, col + j, member), j == 0 ? first : 0,
                            smaller(a->rows, end - j * a->rows));
            put(column_of(&job->out, 0, member), run,
                real_scalar(job->kind == CROUT_NORM_MAX ? m.largest : root_of_sum(m.squares)));
        }
    }
}

void cpu_measure_runs(queue *q, view out, crout_norm_kind kind, view a)
{
    double a_run = 8 + 0.1 * (double)(run_length(a, out.rows) * entry_bytes(a.type));
    run_pieces(q, transposed(out), (piece_work){measure_piece, CUT_SEPARATE_COLUMNS, a_run, 0},
               &(measuring){out, a, kind});
}
