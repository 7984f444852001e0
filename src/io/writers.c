/* Writes a host view in each format. */
#include "base/determinant.h"
#include "common/npy_header.h"
#include "io/entries.h"
#include "io/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int64_t index_of(view a, int64_t row, int64_t col, int64_t member)
{
    return row * a.row_stride + col * a.col_stride + member * a.batch_stride;
}

static scalar entry_at(const view *a, int64_t index)
{
    scalar value = load_entry(*a, index);
    value.im = is_conjugated(*a) ? -value.im : value.im;
    return value;
}

/* A complex entry is "re im" in Matrix Market, and "re+imj" elsewhere. */
static void put_entry(output *out, const view *a, int64_t index, bool market, char after)
{
    int type = a->type;
    scalar value = entry_at(a, index);
    char *at = type == CROUT_I64
                   ? out->at + snprintf(out->at, PRINTED_DECIMAL_BYTES, "%" PRId64, ((const int64_t *)a->data)[index])
                   : crout_print_decimal(out->at, value.re, is_single(type));
    if (is_complex(type)) {
        if (market || !signbit(value.im) || isnan(value.im))
            *at++ = market ? ' ' : '+';
        at = crout_print_decimal(at, value.im, is_single(type));
        if (!market)
            *at++ = 'j';
    }
    *at++ = after;
    out->at = at;
    out->listener.done++;
}

void write_table(output *out, view a, char separator)
{
    for (int64_t member = 0; member < a.count && !is_empty(a) && output_ready(out); member++) {
        if (member > 0)
            *out->at++ = '\n';
        for (int64_t row = 0; row < a.rows && output_ready(out); row++) {
            for (int64_t col = 0; col < a.cols && output_ready(out); col++)
                put_entry(out, &a, index_of(a, row, col, member), false, (char)(col + 1 < a.cols ? separator : '\n'));
        }
    }
}

void write_market(output *out, view a)
{
    const char *field = is_complex(a.type) ? "complex" : is_integer(a.type) ? "integer" : "real";
    out->at += snprintf(out->at, OUTPUT_SPARE_BYTES,
                        "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n", field, a.rows, a.cols);
    for (int64_t col = 0; col < a.cols && !is_empty(a) && output_ready(out); col++) {
        for (int64_t row = 0; row < a.rows && output_ready(out); row++)
            put_entry(out, &a, index_of(a, row, col, 0), true, '\n');
    }
}

static bool is_packed_by_rows(view a)
{
    return !is_conjugated(a) && same_layout(a, shaped(a.type, a.rows, a.cols, a.count, true));
}

static void write_gathered(output *out, view a)
{
    for (int64_t line = 0; line < a.count * a.rows && output_ready(out); line++) {
        for (int64_t col = 0; col < a.cols && output_ready(out); col++) {
            int64_t row = line % a.rows, member = line / a.rows;
            if (is_conjugated(a))
                store_scalar(out->at, a.type, 0, entry_at(&a, index_of(a, row, col, member)));
            else
                memcpy(out->at, entry_address(a, row, col, member), (size_t)entry_bytes(a.type));
            out->at += entry_bytes(a.type);
            out->listener.done++;
        }
    }
}

void write_npy(output *out, view a, int dimensions)
{
    npy_header header = {.kind = (char)(is_complex(a.type)   ? 'c'
                                        : is_integer(a.type) ? 'i'
                                                             : 'f'),
                         .item_bytes = (int)entry_bytes(a.type),
                         .fortran_order = dimensions == 2 && !is_packed_by_rows(a) && is_packed_by_rows(transposed(a)),
                         .dimensions = dimensions};
    int64_t shape[] = {a.count, a.rows, dimensions == 1 ? a.rows * a.cols : a.cols};
    memcpy(header.shape, shape + 3 - dimensions, (size_t)dimensions * sizeof *shape);
    out->at += npy_print_header(&header, out->at);
    if (header.fortran_order)
        a = transposed(a);
    if (is_packed_by_rows(a))
        output_write_all(out, a.data, (size_t)packed_bytes(a));
    else if (!is_empty(a))
        write_gathered(out, a);
}
