#include "operands.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

typedef struct kept {
    void *memory;
    size_t bytes;
} kept;

static kept on_host[SLOT_COUNT], on_gpu[SLOT_COUNT];

void *buffer(int device, slot which, size_t bytes)
{
    bool host = device == CROUT_CPU;
    kept *held = &(host ? on_host : on_gpu)[which];
    if (bytes > held->bytes) {
        (host ? free : gpu_free)(held->memory);
        *held = (kept){host ? malloc(bytes) : gpu_allocate(bytes), bytes};
        if (!held->memory)
            give_up("no host memory for %zu bytes", bytes);
    }
    return held->memory;
}

void free_gpu_buffers(void)
{
    for (int i = 0; i < SLOT_COUNT; i++) {
        if (on_gpu[i].memory)
            gpu_free(on_gpu[i].memory);
        on_gpu[i] = (kept){NULL, 0};
    }
}

void fetch(void *to, int device, const void *from, size_t bytes)
{
    if (device == CROUT_CPU)
        memcpy(to, from, bytes);
    else
        gpu_copy(to, from, bytes);
}

size_t bytes_of(crout_view packed)
{
    return (size_t)(packed.rows * packed.cols * packed.count) * crout_type_size((crout_type)packed.type);
}

crout_view moved_to(slot which, crout_view model)
{
    model.data = buffer(model.device, which, bytes_of(model));
    return model;
}

static crout_view packed(int device, const bench_case *c, int64_t rows, int64_t cols, bool by_rows)
{
    return (crout_view){.type = (int32_t)c->type,
                        .device = device,
                        .rows = rows,
                        .cols = cols,
                        .count = c->count,
                        .row_stride = by_rows ? cols : 1,
                        .col_stride = by_rows ? 1 : rows,
                        .batch_stride = rows * cols};
}

operands operands_on(int device, const bench_case *c)
{
    bool by_rows = c->variants & ROW_MAJOR, transposed = c->variants & TRANSPOSED;
    operation_traits traits = traits_of(c->operation);
    operands o = {.device = device};
    bool shares_b = c->variants & SHARED && traits.b == B_IS_FACTOR, shares_a = c->variants & SHARED && !shares_b;
    by_rows |= shares_b;
    o.a = moved_to(SLOT_A, crout_batch(packed(device, c, c->m, c->k, by_rows != transposed), shares_a ? 1 : c->count));
    o.x = moved_to(SLOT_X, packed(device, c, c->m, c->n, by_rows));
    if (traits.b != NO_B)
        o.b = moved_to(SLOT_B, crout_batch(packed(device, c, traits.b == B_IS_FACTOR ? c->k : c->m, c->n, by_rows),
                                           shares_b ? 1 : c->count));
    if (traits.result == FACTORS_AND_PIVOTS || traits.result == DETERMINANT) {
        o.pivots = packed(device, c, c->m < c->k ? c->m : c->k, 1, false);
        o.pivots.type = CROUT_I32;
        o.pivots = moved_to(SLOT_PIVOTS, o.pivots);
    }
    if (uses_qr(c))
        o.tau = moved_to(SLOT_PIVOTS, packed(device, c, c->m < c->k ? c->m : c->k, 1, false));
    if (traits.result == DETERMINANT && c->count > 1 && c->m <= 32)
        o.numbers = moved_to(SLOT_DETERMINANTS, packed(device, c, 1, 1, false));
    else if (traits.result == DETERMINANT)
        o.determinants = buffer(device, SLOT_DETERMINANTS, (size_t)c->count * sizeof *o.determinants);
    if (traits.result == REAL_NUMBER) {
        o.numbers = packed(device, c, 1, 1, false);
        o.numbers.type = has_floats(c->type) ? CROUT_F32 : CROUT_F64;
        o.numbers = moved_to(SLOT_DETERMINANTS, o.numbers);
    }
    return o;
}

operands operands_of(const bench_case *c)
{
    return operands_on(c->place == ON_DEVICE ? 0 : CROUT_CPU, c);
}

static pattern pattern_of(const bench_case *c, start contents)
{
    if ((contents == FROM_A || contents == FROM_B) && c->variants & (LOWER_TRIANGLES | SPARSE))
        return c->variants & SPARSE ? UNIFORM_SPARSE : UNIFORM_LOWER;
    switch (contents) {
    case FROM_A:
        if (c->variants & (ALL_NAN | ALL_ZERO))
            return c->variants & ALL_NAN ? NANS : ZEROS;
        if (traits_of(c->operation).a != GENERAL)
            return traits_of(c->operation).a == TRIANGULAR ? HEAVY_DIAGONAL : POSITIVE_DEFINITE;
        return c->variants & GRADED ? GRADED_COLUMNS : UNIFORM;
    case FROM_B: return c->variants & GRADED ? GRADED_ROWS : UNIFORM;
    case FROM_ADDEND: return UNIFORM;
    case FROM_IDENTITY: return IDENTITY;
    case FROM_NOTHING: break;
    }
    return NANS;
}

void fill(const bench_case *c, crout_view packed_view, start contents)
{
    pattern kind = pattern_of(c, contents);
    if (packed_view.device != CROUT_CPU) {
        gpu_fill(packed_view, kind, contents);
        return;
    }
    int64_t reals = reals_in(&packed_view);
#pragma omp parallel for if (reals > 1 << 20)
    for (int64_t i = 0; i < reals; i++)
        fill_real(&packed_view, kind, contents, i);
}

void fill_inputs(const bench_case *c, const operands *o)
{
    fill(c, o->a, FROM_A);
    if (o->b.data)
        fill(c, o->b, FROM_B);
}
