/* The memory of the matrix that is being read. */
#ifndef CROUT_IO_ENTRIES_H
#define CROUT_IO_ENTRIES_H

#include "io/numbers/number.h"
#include "io/reading.h"

/* Sets the matrix's type: the one asked for, else `natural`. Refuses to drop imaginary parts. */
bool settle_type(reading *job, crout_type natural);

/* Checks the shape that a header promises against the limit, and gives it to the matrix without allocating. */
bool promise_shape(reading *job, int64_t line, int64_t rows, int64_t cols, int64_t count, bool by_rows);
/* Allocates the promised shape, or refuses it if the machine's memory doesn't hold it. */
bool allocate_promised(reading *job, bool zeroed);

/* Stores a value, or refuses it if the matrix's type can't hold it. CROUT_I64 goes through take_integer instead. */
bool store_entry(reading *job, int64_t line, int64_t index, scalar value);
scalar load_entry(view a, int64_t index);

/* An entry as the file spells it, and where it stands. Rows and columns count from 0. */
typedef struct spelled {
    const char *start, *end;
    char mark;
    int tens; /* the file's common scale */
    int64_t line, row, col;
} spelled;

/* Refuses an entry that CROUT_I64 can't hold, and returns false. */
bool refuse_integer(reading *job, spelled entry);
/* Finds every digit of an entry that has been read as `rounded`, or refuses it. */
bool take_integer(reading *job, spelled entry, number rounded, int64_t *value);

/* These grow a matrix whose shape is known only at the end. The first imaginary entry makes the matrix complex. */
bool append_entry(reading *job, int64_t line, scalar value, bool imaginary);
bool append_integer(reading *job, spelled entry, number rounded);
void shape_appended(reading *job, int64_t rows, int64_t cols, int64_t count);

static inline bool append_real(reading *job, int64_t line, double value)
{
    if (job->matrix.type != CROUT_F64 || job->appended == job->capacity)
        return append_entry(job, line, real_scalar(value), false);
    ((double *)job->matrix.data)[job->appended++] = value;
    return true;
}

#endif
