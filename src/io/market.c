/* Reads the entries of a Matrix Market file into a dense matrix. */
#include "io/entries.h"
#include "io/formats.h"
#include "io/market_header.h"

#include <inttypes.h>
#include <math.h>

typedef struct market_reader {
    text *t;
    market_header header;
    int64_t row, col; /* the position of the current entry, from 0 */
    int64_t integer;  /* every digit of its value, if the matrix is of CROUT_I64 */
    bool seen_above, seen_below;
} market_reader;

static bool take_index(text *t, const char *what, int64_t size, int64_t *index)
{
    if (!take_market_integer(t, what, index))
        return false;
    if (*index < 1 || *index > size)
        return bad_file(t->job, t->line, "%s is %" PRId64 ", outside 1 to %" PRId64, what, *index, size);
    --*index;
    return true;
}

static bool take_value(text *t, const char *what, double *value)
{
    skip_blanks(t, ' ');
    const char *end = crout_scan_decimal(t->at, t->end, '.', value);
    if (end && (*end == '\n' || *end == ' ') && !isinf(*value)) {
        t->at = end;
        return true;
    }
    cell c;
    if (!next_cell(t, ' ', &c))
        return bad_file(t->job, t->line, "the line ends before %s", what);
    number parsed = parse_number(c.start, c.end, '.', "");
    *value = parsed.value.re;
    return (parsed.valid && !parsed.imaginary) || refuse_number(t, c, parsed, " as Matrix Market writes them");
}

/* Reads the value, or the real part. */
static bool take_real(market_reader *r, double *value)
{
    text *t = r->t;
    if (t->job->matrix.type != CROUT_I64)
        return take_value(t, "the value", value);
    cell c;
    if (!next_cell(t, ' ', &c))
        return bad_file(t->job, t->line, "the line ends before the value");
    number parsed = parse_number(c.start, c.end, '.', "");
    *value = parsed.value.re;
    if (!parsed.valid)
        return refuse_number(t, c, parsed, " as Matrix Market writes them");
    return take_integer(t->job, (spelled){c.start, c.end, '.', 0, t->line, r->row, r->col}, parsed, &r->integer);
}

static bool add_integer(const market_reader *r, int64_t row, int64_t col)
{
    view a = r->t->job->matrix;
    int64_t *entry = (int64_t *)a.data + row + col * a.rows, before = r->header.coordinate ? *entry : 0;
    bool is_negated = row != r->row && r->header.symmetry == MARKET_SKEW;
    return !(is_negated ? __builtin_sub_overflow(before, r->integer, entry)
                        : __builtin_add_overflow(before, r->integer, entry)) ||
           bad_file(r->t->job, r->t->line, "the entry in row %" PRId64 ", column %" PRId64 " is not a 64-bit integer",
                    row + 1, col + 1);
}

static bool put(const market_reader *r, int64_t row, int64_t col, scalar value)
{
    view a = r->t->job->matrix;
    int64_t index = row + col * a.rows;
    scalar before = r->header.coordinate ? load_entry(a, index) : real_scalar(0);
    if (!scalar_equals(before, 0)) {
        if (r->seen_above && r->seen_below && row != col)
            return bad_file(r->t->job, r->t->line,
                            "entry (%" PRId64 ", %" PRId64 ") is given in both triangles; list one, or call the "
                            "matrix general",
                            row + 1, col + 1);
        value = (scalar){before.re + value.re, before.im + value.im};
    }
    return a.type == CROUT_I64 ? add_integer(r, row, col) : store_entry(r->t->job, r->t->line, index, value);
}

static bool place(market_reader *r, scalar value)
{
    market_symmetry symmetry = r->header.symmetry;
    if (symmetry == MARKET_GENERAL)
        return put(r, r->row, r->col, value);
    /* 0 - x, unlike -x, leaves a zero positive. */
    scalar mirrored = {symmetry == MARKET_SKEW ? 0 - value.re : value.re,
                       symmetry == MARKET_SYMMETRIC ? value.im : 0 - value.im};
    r->seen_above |= r->row < r->col;
    r->seen_below |= r->row > r->col;
    if (r->row != r->col)
        return put(r, r->row, r->col, value) && put(r, r->col, r->row, mirrored);
    if (symmetry == MARKET_SKEW && !scalar_equals(value, 0))
        return bad_file(r->t->job, r->t->line, "the diagonal of a skew-symmetric matrix must be zero");
    if (symmetry == MARKET_HERMITIAN && value.im != 0)
        return bad_file(r->t->job, r->t->line, "the diagonal of a hermitian matrix must be real");
    return put(r, r->row, r->col, value);
}

static bool read_entry(market_reader *r)
{
    text *t = r->t;
    view a = t->job->matrix;
    if (r->header.coordinate && (!take_index(t, "the row index", a.rows, &r->row) ||
                                 (!r->header.vector && !take_index(t, "the column index", a.cols, &r->col))))
        return false;
    scalar value = real_scalar(1);
    return (r->header.values < 1 || take_real(r, &value.re)) &&
           (r->header.values < 2 || take_value(t, "the imaginary part", &value.im)) && place(r, value) &&
           end_market_line(t);
}

/* An array runs down the columns, from the diagonal on if it has a symmetry. */
static int64_t first_array_row(const market_reader *r)
{
    return r->header.symmetry == MARKET_GENERAL ? 0 : r->col + (r->header.symmetry == MARKET_SKEW);
}

void read_market(text *t)
{
    reading *job = t->job;
    market_reader r = {.t = t, .integer = 1};
    if (!read_market_header(t, &r.header) ||
        !allocate_promised(job, r.header.coordinate || r.header.symmetry == MARKET_SKEW))
        return;
    job->info.format = CROUT_FORMAT_MATRIX_MARKET;
    job->info.dimensions = r.header.vector ? 1 : 2;

    r.row = first_array_row(&r);
    int64_t done = 0;
    for (; done < r.header.entries && next_line(t) && read_entry(&r); done++) {
        if (!r.header.coordinate && ++r.row == job->matrix.rows) {
            r.col++;
            r.row = first_array_row(&r);
        }
    }
    if (done < r.header.entries)
        bad_file(job, t->line, "the file ends after %" PRId64 " of its %" PRId64 " entries", done, r.header.entries);
    else if (next_line(t))
        bad_file(job, t->line, "there are more entries than the %" PRId64 " promised", r.header.entries);
}
