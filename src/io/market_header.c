#include "io/market_header.h"

#include "io/entries.h"
#include "io/formats.h"

#include <inttypes.h>
#include <string.h>

typedef struct keyword {
    const char *word;
    int meaning;
} keyword;

static const keyword objects[] = {{"matrix", false}, {"vector", true}, {0}};
static const keyword formats[] = {{"array", false}, {"coordinate", true}, {0}};
static const keyword fields[] = {
    {"real", 1}, {"double", 1}, {"integer", 1}, {"unsigned-integer", 1}, {"complex", 2}, {"pattern", 0}, {0}};
static const keyword symmetries[] = {{"general", MARKET_GENERAL},
                                     {"symmetric", MARKET_SYMMETRIC},
                                     {"skew-symmetric", MARKET_SKEW},
                                     {"hermitian", MARKET_HERMITIAN},
                                     {0}};

bool find_market_banner(text *t)
{
    /* A banner below the first line must be found too, or it would pass for a comment and the indices for entries. */
    enum { LINES_SEARCHED = 100 };
    for (text preview = preview_of(t); *preview.at && preview.line <= LINES_SEARCHED; skip_line(&preview)) {
        const char *start = after_blanks(preview.at), *word = start + strspn(start, "%");
        bool misspelled = preview.line == 1 && spells(start, "%%matrix");
        if (word > start && (spells(word, "matrixmarket") || misspelled)) {
            t->at = word;
            t->line = preview.line;
            return true;
        }
    }
    return false;
}

static int take_keyword(text *t, const keyword *choices, const char *expected)
{
    cell c;
    if (!next_cell(t, ' ', &c)) {
        bad_file(t->job, t->line, "the banner ends before %s", expected);
        return 0;
    }
    for (; choices->word; choices++) {
        if (is_word(c, choices->word))
            return choices->meaning;
    }
    bad_file(t->job, t->line, "the banner has \"%s\" in place of %s", excerpt_of(c.start, c.end).text, expected);
    return 0;
}

static bool read_banner(text *t, market_header *header)
{
    take_keyword(t, (const keyword[]){{"matrixmarket", 0}, {0}}, "MatrixMarket");
    header->vector = take_keyword(t, objects, "matrix or vector");
    header->coordinate = take_keyword(t, formats, "array or coordinate");
    header->values = take_keyword(t, fields, "real, integer, complex or pattern");
    header->symmetry = take_keyword(t, symmetries, "general, symmetric, skew-symmetric or hermitian");
    if (header->values == 0 && !header->coordinate)
        bad_file(t->job, t->line, "a pattern must be in coordinate format");
    if (header->vector && header->symmetry != MARKET_GENERAL)
        bad_file(t->job, t->line, "a vector must be general");
    return end_market_line(t);
}

bool take_market_integer(text *t, const char *what, int64_t *value)
{
    cell c;
    if (!next_cell(t, ' ', &c))
        return bad_file(t->job, t->line, "the line ends before %s", what);
    const char *at = c.start + (*c.start == '+');
    bool valid = at < c.end;
    for (*value = 0; at < c.end && valid; at++)
        valid = is_digit(*at) && !__builtin_mul_overflow(*value, 10, value) &&
                !__builtin_add_overflow(*value, *at - '0', value);
    return valid || bad_file(t->job, t->line, "%s is \"%s\", not a whole number from 0 to 2^63 - 1", what,
                             excerpt_of(c.start, c.end).text);
}

bool end_market_line(text *t)
{
    cell c;
    if (*t->at != '\n' && next_cell(t, ' ', &c))
        return bad_file(t->job, t->line, "\"%s\" is more than the banner allows on this line",
                        excerpt_of(c.start, c.end).text);
    skip_line(t);
    return reading_ok(t->job);
}

static int64_t array_entries(market_symmetry symmetry, int64_t rows, int64_t cols)
{
    return symmetry == MARKET_GENERAL ? rows * cols : rows * (symmetry == MARKET_SKEW ? rows - 1 : rows + 1) / 2;
}

bool read_market_header(text *t, market_header *header)
{
    reading *job = t->job;
    if (!read_banner(t, header) || !settle_type(job, header->values == 2 ? CROUT_C128 : CROUT_F64))
        return false;
    next_line(t);
    int64_t line = t->line, rows = 0, cols = 1;
    if (!take_market_integer(t, "the number of rows", &rows) ||
        (!header->vector && !take_market_integer(t, "the number of columns", &cols)) ||
        (header->coordinate && !take_market_integer(t, "the number of entries", &header->entries)) ||
        !end_market_line(t) || !promise_shape(job, line, rows, cols, 1, false))
        return false;
    if (header->symmetry != MARKET_GENERAL && rows != cols)
        return bad_file(job, line, "%" PRId64 " x %" PRId64 " is not square, so it can't be %s", rows, cols,
                        symmetries[header->symmetry].word);
    if (!header->coordinate)
        header->entries = array_entries(header->symmetry, rows, cols);
    int64_t min_bytes_each = 2 * (int64_t)(header->values + header->coordinate * (2 - header->vector));
    if (header->entries > input_max_bytes(t->source) / min_bytes_each)
        return bad_file(job, line, "%" PRId64 " x %" PRId64 " with %" PRId64 " entries is more than the file holds",
                        rows, cols, header->entries);
    return true;
}
