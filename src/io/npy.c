/* Reads NumPy's .npy files. */
#include "common/npy_header.h"
#include "io/entries.h"
#include "io/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CONVERTED_BYTES = 256 << 10 };

static bool read_header(input *in, npy_header *header, size_t *size)
{
    const char *problem =
        in->head_size < NPY_PREFIX_BYTES ? "its .npy header is cut short" : npy_header_size(in->head, size);
    if (problem)
        return bad_file(in->job, 0, "%s", problem);
    char *bytes = host_allocate_zeroed(*size + 1);
    if (!bytes)
        return reading_fail(in->job, CROUT_NO_MEMORY, "no memory for its header");
    problem =
        input_read(in, bytes, *size) < *size ? "its .npy header is cut short" : npy_parse_header(bytes, *size, header);
    host_release(bytes);
    return !problem || bad_file(in->job, 0, "%s", problem);
}

static crout_type natural_type(const npy_header *header)
{
    if (header->kind == 'c')
        return header->item_bytes == 8 ? CROUT_C64 : CROUT_C128;
    return header->kind == 'f' && header->item_bytes <= 4 ? CROUT_F32 : CROUT_F64;
}

static bool take_shape(reading *job, const npy_header *header)
{
    bool batch = header->dimensions == 3;
    const int64_t *shape = header->shape + batch;
    int64_t count = batch ? header->shape[0] : 1;
    int64_t rows = header->dimensions > 0 ? shape[0] : 1, cols = header->dimensions > 1 ? shape[1] : 1;
    if (!promise_shape(job, 0, rows, cols, count, !header->fortran_order))
        return false;
    if (batch && header->fortran_order) {
        job->matrix.batch_stride = 1;
        job->matrix.row_stride = count;
        job->matrix.col_stride = count * rows;
    }
    job->info.format = CROUT_FORMAT_NPY;
    job->info.dimensions = header->dimensions ? header->dimensions : 2;
    return true;
}

static double half_to_double(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double special = fraction ? NAN : INFINITY;
    double magnitude = exponent == 31 ? special
                       : exponent     ? (double)((int64_t)(fraction + 1024) << exponent) * 0x1p-25
                                      : fraction * 0x1p-24;
    return bits >> 15 ? -magnitude : magnitude;
}

typedef union item {
    unsigned char bytes[sizeof(long double)];
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    float f4;
    double f8;
    long double longest;
} item;

/* An integer or a boolean, in two's complement. */
static inline uint64_t item_bits(const item *it, char kind, int size)
{
    uint64_t bits = size == 8 ? it->u8 : size == 4 ? it->u4 : size == 2 ? it->u2 : it->u1;
    if (kind == 'i')
        return (uint64_t)((int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size));
    return kind == 'b' ? bits != 0 : bits;
}

static inline double item_value(const item *it, char kind, int size)
{
    if (kind == 'f' || kind == 'c')
        return size == 8 ? it->f8 : size == 4 ? it->f4 : size == 2 ? half_to_double(it->u2) : (double)it->longest;
    return kind == 'i' ? (double)(int64_t)item_bits(it, kind, size) : (double)item_bits(it, kind, size);
}

/* sizeof(item) bytes must be readable at `from`. */
static inline item item_at(const npy_header *header, const unsigned char *from, int size)
{
    item it;
    memcpy(&it, from, sizeof it);
    for (int i = 0; header->swapped && i < size; i++)
        it.bytes[i] = from[size - 1 - i];
    return it;
}

static void store_integer(reading *job, const npy_header *header, const unsigned char *from, int64_t index)
{
    view a = job->matrix;
    int size = header->item_bytes;
    item it = item_at(header, from, size);
    long double value = size > 8              ? it.longest
                        : header->kind == 'f' ? item_value(&it, 'f', size)
                        : header->kind == 'i' ? (long double)(int64_t)item_bits(&it, 'i', size)
                                              : (long double)item_bits(&it, header->kind, size);
    if (value >= -0x1p63L && value < 0x1p63L && value == (long double)(int64_t)value) {
        ((int64_t *)a.data)[index] = (int64_t)value;
        return;
    }
    char digits[64];
    int length = snprintf(digits, sizeof digits, "%.20Lg", value);
    refuse_integer(job, (spelled){digits, digits + length, .row = index / a.row_stride % a.rows,
                                  .col = index / a.col_stride % a.cols});
}

/* Converts one stored real number. */
static inline double decode(reading *job, const npy_header *header, const unsigned char *from, int size)
{
    item it = item_at(header, from, size);
    double value = item_value(&it, header->kind, size);
    if (size > 8 && isinf(value) && !isinf(it.longest))
        bad_file(job, 0, "%Lg is too large for f64", it.longest);
    return value;
}

/* Reads entries that need another type or byte order, and returns the count of bytes read. */
static int64_t read_converted(input *in, const npy_header *header, int64_t entries)
{
    reading *job = in->job;
    unsigned char *piece = host_allocate_zeroed(CONVERTED_BYTES + sizeof(item));
    if (!piece)
        return reading_fail(job, CROUT_NO_MEMORY, "no memory to convert it");
    int64_t done = 0, size = header->item_bytes;
    int part = header->kind == 'c' ? header->item_bytes / 2 : header->item_bytes;
    for (int64_t count = 1; count > 0 && reading_ok(job); done += count) {
        count = (int64_t)input_read(in, piece, (size_t)(smaller(entries - done, CONVERTED_BYTES / size) * size)) / size;
        for (int64_t i = 0; i < count; i++) {
            if (job->matrix.type == CROUT_I64) {
                store_integer(job, header, piece + i * size, done + i);
                continue;
            }
            scalar value = real_scalar(decode(job, header, piece + i * size, part));
            if (header->kind == 'c')
                value.im = decode(job, header, piece + i * size + part, part);
            if (job->matrix.type == CROUT_F64)
                ((double *)job->matrix.data)[done + i] = value.re;
            else
                store_entry(job, 0, done + i, value);
        }
    }
    host_release(piece);
    return done * size;
}

static bool refuse_short(reading *job, int64_t promised)
{
    return bad_file(job, 0, "it is cut short: its %" PRId64 " x %" PRId64 " entries take %" PRId64 " bytes",
                    job->matrix.rows * job->matrix.count, job->matrix.cols, promised);
}

void read_npy(input *in)
{
    reading *job = in->job;
    npy_header header = {0};
    size_t offset = 0;
    if (!read_header(in, &header, &offset) || !settle_type(job, natural_type(&header)) || !take_shape(job, &header))
        return;
    int64_t entries = job->matrix.rows * job->matrix.cols * job->matrix.count, bytes = entries * header.item_bytes;
    if (bytes > input_max_bytes(in) - (int64_t)offset)
        refuse_short(job, bytes);
    if (!reading_ok(job) || !allocate_promised(job, false))
        return;

    bool as_stored = (header.kind == 'f' || header.kind == 'c') && !header.swapped &&
                     job->matrix.type == (int32_t)natural_type(&header) &&
                     header.item_bytes == entry_bytes(job->matrix.type);
    int64_t got =
        as_stored ? (int64_t)input_read(in, job->matrix.data, (size_t)bytes) : read_converted(in, &header, entries);
    /* Reading on to the end also makes zlib test the checksum. */
    char next = 0;
    if (got < bytes)
        refuse_short(job, bytes);
    else if (input_read(in, &next, 1) == 1)
        bad_file(job, 0, "more follows the array that its header describes; save one array to a file");
}
