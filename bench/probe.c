#include "probe.h"
#include "gpu.h"
#include "operands.h"

#include <stdlib.h>

enum { COLUMNS_PER_SLICE = 2048, HOST_BAND = 256 };

typedef struct allocation {
    struct allocation *next;
    wide entries[];
} allocation;

static allocation *allocations;

static vector zeros(int64_t length)
{
    allocation *made = calloc(1, sizeof *made + (size_t)length * sizeof(wide));
    if (!made)
        give_up("no host memory for a check");
    made->next = allocations;
    allocations = made;
    return (vector){made->entries, length};
}

void forget_vectors(void)
{
    while (allocations) {
        allocation *first = allocations;
        allocations = first->next;
        free(first);
    }
}

vector unit_vector(int64_t length, int64_t index)
{
    vector x = zeros(length);
    x.entries[index] = (wide){.re = {1, 0}, .bound = 1};
    return x;
}

vector random_signs(int64_t length)
{
    vector x = zeros(length);
    for (int64_t i = 0; i < length; i++)
        x.entries[i] = (wide){.re = {scrambled(0, (uint64_t)i) & 1 ? 1 : -1, 0}, .bound = 1};
    return x;
}

vector add_to(vector x, double sign, vector y)
{
    for (int64_t i = 0; i < x.length; i++) {
        add_real_product(&x.entries[i].re, sign, y.entries[i].re);
        add_real_product(&x.entries[i].im, sign, y.entries[i].im);
        x.entries[i].bound += y.entries[i].bound;
    }
    return x;
}

static vector times_on_host(crout_view a, part taken, vector x)
{
    vector y = zeros(a.rows);
    int64_t band = a.row_stride < a.col_stride ? HOST_BAND : 1;
#pragma omp parallel for if (a.rows * a.cols > 1 << 18)
    for (int64_t first = 0; first < a.rows; first += band) {
        for (int64_t col = 0; col < a.cols; col++) {
            for (int64_t row = first; row < first + band && row < a.rows; row++)
                add_term(&y.entries[row], &a, taken, row, col, x.entries);
        }
    }
    return y;
}

static vector times_on_gpu(crout_view a, part taken, vector x)
{
    int slices = (int)(a.cols / COLUMNS_PER_SLICE) + 1;
    vector sums = zeros(a.rows * slices), y = {sums.entries, a.rows};
    size_t x_bytes = (size_t)x.length * sizeof(wide), sum_bytes = (size_t)sums.length * sizeof(wide);
    wide *device_x = buffer(0, SLOT_PROBE, x_bytes), *device_sums = buffer(0, SLOT_SUMS, sum_bytes);
    gpu_copy(device_x, x.entries, x_bytes);
    gpu_multiply_wide(device_sums, a, taken, device_x, slices);
    gpu_copy(sums.entries, device_sums, sum_bytes);
    for (int slice = 1; slice < slices; slice++)
        add_to(y, 1, (vector){sums.entries + slice * a.rows, a.rows});
    return y;
}

vector times(crout_view a, part taken, vector x)
{
    return a.device == CROUT_CPU ? times_on_host(a, taken, x) : times_on_gpu(a, taken, x);
}

vector column(crout_view a, int64_t index)
{
    return times(crout_block(a, 0, index, a.rows, 1), WHOLE, unit_vector(1, 0));
}

crout_scalar rounded(wide x)
{
    return (crout_scalar){x.re.high + x.re.low, x.im.high + x.im.low};
}

double magnitude(wide x)
{
    return hypot(rounded(x).re, rounded(x).im);
}

double vector_norm(vector x)
{
    double sum = 0;
    for (int64_t i = 0; i < x.length; i++)
        sum += magnitude(x.entries[i]);
    return sum;
}

double matrix_norm(crout_view a, part taken)
{
    vector sums = times(crout_transposed(a), taken == UPPER ? LOWER : WHOLE, random_signs(a.rows));
    double largest = 0;
    for (int64_t i = 0; i < sums.length; i++)
        largest = worse(largest, sums.entries[i].bound);
    return largest;
}
