#include "io/text/preamble.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_SIZE_DIGITS = 14 };

/* Reads a whole number between spaces or quotes. Returns the end of those, or NULL. */
static const char *scan_size(const char *at, int64_t *size)
{
    at += strspn(at, " \"");
    const char *end = after_digits(at);
    if (end == at || end - at > MAX_SIZE_DIGITS)
        return NULL;
    *size = strtoll(at, NULL, 10);
    return end + strspn(end, " \"");
}

size_line parse_size_line(const line_shape *shape)
{
    size_line size = {.line = shape->line, .cols = -1};
    const char *end = scan_size(after_blanks(shape->start), &size.rows);
    if (!end)
        return (size_line){0};
    const char *second = end + (*end && strchr("\t,;x", *end)), *second_end = scan_size(second, &size.cols);
    end = second_end ? second_end : end;
    return end + strspn(end, " \t,;\"") == shape->end ? size : (size_line){0};
}

bool size_allows_cols(size_line size, int64_t cols)
{
    return size.cols >= 0 ? cols == size.cols : size.rows > 1 && (cols == size.rows || cols == size.rows + 1);
}

bool check_size_line(reading *job, size_line size, int64_t rows, int64_t cols)
{
    if (size.skipped && (rows != size.rows || !size_allows_cols(size, cols)))
        return bad_file(job, size.line,
                        "the line is not a full row, and as a size it doesn't match the %" PRId64 " x %" PRId64
                        " numbers below it",
                        rows, cols);
    if (size.skipped)
        reading_note(job, "skipped the size on line %" PRId64, size.line);
    else if (size.rows > 1 && size.rows == rows - 1 && cols == (size.cols < 0 ? 1 : size.cols))
        reading_note(job, "kept line %" PRId64 " as a row; if it only gives the size, pass --skip-rows %" PRId64,
                     size.line, size.line);
    return true;
}

bool parse_scale_line(const line_shape *shape, int *tens)
{
    const char *start = after_blanks(shape->start), *end = start + strcspn(start, " *\n"), *star = after_blanks(end);
    number scale = parse_number(start, end, '.', "");
    if (*star != '*' || *after_blanks(star + 1) != '\n' || !scale.valid || !isnormal(scale.value.re) ||
        scale.value.re < 0)
        return false;
    int power = (int)lround(log10(scale.value.re));
    if (!scalar_equals(scale.value, shift_decimal_point(1, power)))
        return false;
    *tens = power;
    return true;
}
