#include "io/entries.h"

#include "base/determinant.h"
#include "base/memory.h"
#include "io/numbers/integer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#define MAX_ENTRIES 0x1p44

enum { SURELY_FITS_BYTES = 64 << 20, FIRST_CAPACITY = 1024 };

static double limit_in_file(const char *path)
{
    char digits[32] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    bool limited = fgets(digits, sizeof digits, file) && digits[0] != 'm';
    (void)fclose(file);
    return limited ? (double)strtoull(digits, NULL, 10) : INFINITY;
}

/* The memory and swap of the machine or container. malloc grants more, and the process is then killed for using it. */
static double machine_bytes(void)
{
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return INFINITY;
    double container =
        fmin(limit_in_file("/sys/fs/cgroup/memory.max"), limit_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
    return fmin((double)machine.totalram * machine.mem_unit, container) + (double)machine.totalswap * machine.mem_unit;
}

static bool machine_holds(int64_t bytes)
{
    return bytes < SURELY_FITS_BYTES || (double)bytes <= machine_bytes();
}

bool settle_type(reading *job, crout_type natural)
{
    job->matrix.type = job->options.type ? job->options.type : (int32_t)natural;
    if (is_complex(natural) && job->matrix.type == CROUT_I64)
        return bad_file(job, 0, "it is complex, but 64-bit integers are wanted");
    if (is_complex(natural) && !is_complex(job->matrix.type))
        return bad_file(job, 0, "it is complex, and %s would drop the imaginary parts", job->type_name);
    return true;
}

bool promise_shape(reading *job, int64_t line, int64_t rows, int64_t cols, int64_t count, bool by_rows)
{
    if ((double)larger(rows, 1) * (double)larger(cols, 1) * (double)larger(count, 1) > MAX_ENTRIES) {
        char batch[32] = "";
        if (count != 1)
            (void)snprintf(batch, sizeof batch, "%" PRId64 " x ", count);
        return bad_file(job, line, "%s%" PRId64 " x %" PRId64 " is past the limit of 2^44 entries", batch, rows, cols);
    }
    job->matrix = shaped(job->matrix.type, rows, cols, count, by_rows);
    return true;
}

bool allocate_promised(reading *job, bool zeroed)
{
    view *a = &job->matrix;
    int64_t bytes = packed_bytes(*a);
    if (!machine_holds(bytes))
        return reading_fail(job, CROUT_NO_MEMORY,
                            "dense, its %" PRId64 " x %" PRId64 " entries take %.1f GB, but this machine has %.1f GB",
                            a->rows * a->count, a->cols, (double)bytes / 1e9, machine_bytes() / 1e9);
    /* calloc leaves pages untouched, so a broken sparse file is refused before the pages cost time. */
    if (!zeroed)
        a->data = host_allocate((size_t)bytes);
    else if (allocation_allowed())
        a->data = calloc((size_t)larger(bytes, 1), 1);
    return a->data || reading_fail(job, CROUT_NO_MEMORY, "no memory for its %" PRId64 " bytes", bytes);
}

static bool overflows_float(double value)
{
    return isfinite(value) && fabs(value) >= 0x1.ffffffp127;
}

bool store_entry(reading *job, int64_t line, int64_t index, scalar value)
{
    view a = job->matrix;
    if (a.type == CROUT_I32) {
        if (!(fabs(value.re) <= INT32_MAX) || value.re != trunc(value.re))
            return bad_file(job, line, "%.17g is not a 32-bit integer", value.re);
        ((int32_t *)a.data)[index] = (int32_t)value.re;
        return true;
    }
    if (is_single(a.type) && (overflows_float(value.re) || overflows_float(value.im)))
        return bad_file(job, line, "%g is too large for %s", overflows_float(value.re) ? value.re : value.im,
                        job->type_name);
    store_scalar(a.data, a.type, index, value);
    return true;
}

scalar load_entry(view a, int64_t index)
{
    switch ((crout_type)a.type) {
    case CROUT_F32: return real_scalar(((const float *)a.data)[index]);
    case CROUT_F64: return real_scalar(((const double *)a.data)[index]);
    case CROUT_C64: return (scalar){((const float *)a.data)[2 * index], ((const float *)a.data)[2 * index + 1]};
    case CROUT_C128: return (scalar){((const double *)a.data)[2 * index], ((const double *)a.data)[2 * index + 1]};
    case CROUT_I64: return real_scalar((double)((const int64_t *)a.data)[index]);
    case CROUT_I32: break;
    }
    return real_scalar(((const int32_t *)a.data)[index]);
}

bool refuse_integer(reading *job, spelled entry)
{
    return bad_file(job, entry.line, "\"%s\" in row %" PRId64 ", column %" PRId64 " is not a 64-bit integer",
                    excerpt_of(entry.start, entry.end).text, entry.row + 1, entry.col + 1);
}

bool take_integer(reading *job, spelled entry, number rounded, int64_t *value)
{
    return (!rounded.imaginary && isfinite(rounded.value.re) &&
            integer_of_spelling(entry.start, entry.end, entry.mark, entry.tens, value)) ||
           refuse_integer(job, entry);
}

/* realloc moves a large block by remapping its pages, so a growing matrix is neither copied nor held twice. */
static bool resize(reading *job, int64_t capacity)
{
    int64_t bytes = capacity * entry_bytes(job->matrix.type);
    void *data = machine_holds(bytes) && allocation_allowed() ? realloc(job->matrix.data, (size_t)bytes) : NULL;
    if (!data)
        return reading_fail(job, CROUT_NO_MEMORY, "no memory for more than %" PRId64 " entries", job->appended);
    job->matrix.data = data;
    job->capacity = capacity;
    return true;
}

static bool make_complex(reading *job, int64_t line)
{
    if (job->options.type)
        return bad_file(job, line, "an entry is complex, and %s would drop its imaginary part", job->type_name);
    job->matrix.type = CROUT_C128;
    if (!resize(job, job->appended + 1))
        return false;
    for (int64_t i = job->appended - 1; i >= 0; i--)
        store_scalar(job->matrix.data, CROUT_C128, i, real_scalar(((double *)job->matrix.data)[i]));
    return true;
}

static bool make_room(reading *job)
{
    return job->appended < job->capacity || resize(job, job->capacity + job->capacity / 4 + FIRST_CAPACITY);
}

bool append_entry(reading *job, int64_t line, scalar value, bool imaginary)
{
    if (imaginary && !is_complex(job->matrix.type) && !make_complex(job, line))
        return false;
    return make_room(job) && store_entry(job, line, job->appended++, value);
}

bool append_integer(reading *job, spelled entry, number rounded)
{
    return make_room(job) && take_integer(job, entry, rounded, (int64_t *)job->matrix.data + job->appended++);
}

void shape_appended(reading *job, int64_t rows, int64_t cols, int64_t count)
{
    if (!resize(job, larger(job->appended, 1)))
        return;
    void *data = job->matrix.data;
    job->matrix = shaped(job->matrix.type, rows, cols, count, true);
    job->matrix.data = data;
}
