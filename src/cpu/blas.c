#include "cpu/blas.h"

#include "base/memory.h"
#include "cpu/blas_library.h"
#include "cpu/kernels.h"
#include "cpu/threads.h"

#include <unistd.h>

enum { CBLAS_BY_COLUMNS = 102, CBLAS_PLAIN = 111, CBLAS_TRANSPOSED = 112, CBLAS_ADJOINT = 113 };

/* Nothing can stop a call of the BLAS, so each is planned to take no longer than this. Much shorter calls would spend
 * more of their time on packing. Cutting the depth costs next to nothing, down to the BLAS's own blocks. */
enum { MAX_CALL_NANOSECONDS = 160000000, MAX_CALL_DEPTH = 1024, CALL_STEP = 64 };

/* The product that tests the BLAS's threads. OpenBLAS shares one of this size between as many as 64. */
enum { PROBE_SIDE = 512, PROBE_DEPTH = 64 };

typedef void sgemm(int, int, int, int, int, int, float, const void *, int, const void *, int, float, void *, int);
typedef void dgemm(int, int, int, int, int, int, double, const void *, int, const void *, int, double, void *, int);
typedef void complex_gemm(int, int, int, int, int, int, const void *, const void *, int, const void *, int,
                          const void *, void *, int);

/* Returns 0 unless `a` is a column-major matrix whose sizes fit 32 bits. */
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

static void call_gemm(view c, scalar alpha, view a, view b, scalar beta)
{
    any_function *gemm = system_blas()->gemm[c.type];
    operand left = as_operand(a), right = as_operand(b);
    int leading = leading_dimension(c), m = (int)c.rows, n = (int)c.cols, k = (int)a.cols;
    if (c.type == CROUT_F32) {
        ((sgemm *)gemm)(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, (float)alpha.re, a.data, left.leading, b.data,
                        right.leading, (float)beta.re, c.data, leading);
    } else if (c.type == CROUT_F64) {
        ((dgemm *)gemm)(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, alpha.re, a.data, left.leading, b.data,
                        right.leading, beta.re, c.data, leading);
    } else {
        float singles[2][2] = {{(float)alpha.re, (float)alpha.im}, {(float)beta.re, (float)beta.im}};
        const void *first = c.type == CROUT_C64 ? (void *)singles[0] : (void *)&alpha;
        const void *second = c.type == CROUT_C64 ? (void *)singles[1] : (void *)&beta;
        ((complex_gemm *)gemm)(CBLAS_BY_COLUMNS, left.form, right.form, m, n, k, first, a.data, left.leading, b.data,
                               right.leading, second, c.data, leading);
    }
}

static int blas_threads(void)
{
    return system_blas()->thread_count ? system_blas()->thread_count() : available_threads();
}

/* Every entry of the probe is a subnormal number that has to be rounded, up in some rows and down in the others. */
static bool probe_is_right(float *memory)
{
    view a = shaped(CROUT_F32, PROBE_SIDE, PROBE_DEPTH, 1, false), b = transposed(a);
    view c = shaped(CROUT_F32, PROBE_SIDE, PROBE_SIDE, 1, false);
    c.data = memory;
    a.data = memory + c.batch_stride;
    b.data = memory + c.batch_stride + a.batch_stride;
    for (int64_t i = 0; i < PROBE_SIDE; i++) {
        *(float *)entry_address(a, i, PROBE_DEPTH - 1, 0) = i % 2 ? 1.75F : 1.25F;
        *(float *)entry_address(b, PROBE_DEPTH - 1, i, 0) = 0x1p-149F;
    }
    call_gemm(c, real_scalar(1), a, b, real_scalar(0));
    for (int64_t i = 0; i < c.batch_stride; i++) {
        if (memory[i] != (i % 2 ? 0x1p-148F : 0x1p-149F))
            return false;
    }
    return true;
}

/* OpenBLAS's threads keep the floating-point mode in which they were started, perhaps by the program. That can't be set
 * from outside, so it is tested, and again when there may be new threads: after a fork, or a change of their number. */
static bool blas_has_default_fp_mode(queue *q)
{
    static _Atomic int64_t outcome; /* the threads that were tested; negative if they failed */
    if (!system_blas()->thread_count || blas_threads() == 1)
        return true;
    int64_t threads = (int64_t)getpid() << 32 | blas_threads(), known = outcome;
    if (known == threads || known == -threads)
        return known > 0;
    size_t bytes = sizeof(float) * PROBE_SIDE * (PROBE_SIDE + 2 * PROBE_DEPTH);
    float *memory = host_allocate_zeroed(bytes);
    if (!memory) {
        queue_fail(q, CROUT_NO_MEMORY, "not enough host memory for %zu more bytes of working space", bytes);
        return false;
    }
    bool right = probe_is_right(memory);
    host_release(memory);
    outcome = right ? threads : -threads;
    return right;
}

/* Halves the product until its calls are short, and no further, since each call has to wake the BLAS's threads. */
static void multiply_in_calls(view c, scalar alpha, view a, view b, scalar beta)
{
    double multiply_adds = (double)c.rows * (double)c.cols * (double)a.cols;
    double calls = multiply_adds * nanoseconds_a_multiply_add(c.type) / MAX_CALL_NANOSECONDS;
    if (should_stop())
        return;
    if (calls <= blas_threads()) {
        call_gemm(c, alpha, a, b, beta);
        (void)should_stop_after((int64_t)(multiply_adds * multiply_add_cost(c.type)));
    } else if (a.cols > MAX_CALL_DEPTH) {
        int64_t half = round_up(a.cols / 2, CALL_STEP);
        multiply_in_calls(c, alpha, col_range(a, 0, half), row_range(b, 0, half), beta);
        multiply_in_calls(c, alpha, col_range(a, half, a.cols), row_range(b, half, b.rows), real_scalar(1));
    } else if (c.rows > c.cols) {
        int64_t half = round_up(c.rows / 2, CALL_STEP);
        multiply_in_calls(row_range(c, 0, half), alpha, row_range(a, 0, half), b, beta);
        multiply_in_calls(row_range(c, half, c.rows), alpha, row_range(a, half, a.rows), b, beta);
    } else {
        int64_t half = round_up(c.cols / 2, CALL_STEP);
        multiply_in_calls(col_range(c, 0, half), alpha, a, col_range(b, 0, half), beta);
        multiply_in_calls(col_range(c, half, c.cols), alpha, a, col_range(b, half, b.cols), beta);
    }
}

static bool multiply_by_columns(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    if (!leading_dimension(c) || !as_operand(a).leading || !as_operand(b).leading)
        return false;
    if (!system_blas()->loaded)
        queue_fail(q, CROUT_NO_DEVICE, "%s", system_blas()->text);
    if (!queue_ok(q) || !blas_has_default_fp_mode(q))
        return !queue_ok(q);
    watch w;
    begin_watch(&w, q);
    for (int64_t member = 0; member < c.count && queue_ok(q); member++)
        multiply_in_calls(member_of(c, member), alpha, member_of(a, member), member_of(b, member), beta);
    end_watch(&w);
    return true;
}

bool blas_multiply(queue *q, view c, scalar alpha, view a, view b, scalar beta)
{
    return !memory_is_limited() && (multiply_by_columns(q, c, alpha, a, b, beta) ||
                                    multiply_by_columns(q, transposed(c), alpha, transposed(b), transposed(a), beta));
}
