/* Turns the cells of a table into entries. */
#include "io/entries.h"
#include "io/text/fortran.h"
#include "io/text/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool append_whole(const table_reader *r, cell c, char mark, number parsed)
{
    reading *job = r->t->job;
    spelled entry = {c.start, c.end, mark, r->layout.tens, r->t->line, r->rows, job->appended - r->rows * r->cols};
    return append_integer(job, entry, parsed);
}

int64_t take_plain_cells(const table_reader *r)
{
    text *t = r->t;
    char separator = r->layout.separator, mark = r->layout.mark;
    if (!mark || mark == separator)
        mark = '\r'; /* the window holds no \r, so every fraction is left to take_cell */
    for (int64_t taken = 0;; taken++) {
        skip_blanks(t, separator);
        double value = 0;
        const char *end = crout_scan_decimal(t->at, t->end, mark, &value), *next = end;
        if (!end || end - t->at > MAX_NUMBER_BYTES || end[-1] == ',' || isinf(value))
            return taken;
        while (*next == ' ')
            next++;
        bool separated = separator == ' ' ? next > end && !(is_sign(*next) && next[1] == ' ') : *next == separator;
        if ((!separated && *next != '\n') || next + 2 >= t->end)
            return taken;
        if (t->job->matrix.type == CROUT_I64 ? !append_whole(r, (cell){t->at, end, false}, mark, (number){0})
                                             : !append_real(t->job, t->line, value))
            return taken;
        t->after_separator = separated && separator != ' ';
        t->at = next + t->after_separator;
    }
}

static bool refuse_two_ways(const table_reader *r, cell c)
{
    return bad_file(r->t->job, r->t->line,
                    "\"%s\" can be read two ways: pass --decimal comma if its comma is the decimal mark, or --decimal "
                    "point if it groups thousands",
                    excerpt_of(c.start, c.end).text);
}

/* The first number with a point or a comma decides the decimal mark, if the sample didn't. */
static bool settle_mark(table_reader *r, cell c)
{
    size_t length = (size_t)(c.end - c.start);
    bool has_comma = memchr(c.start, ',', length), has_point = memchr(c.start, '.', length);
    if (!has_comma && !has_point)
        return true;
    bool with_point = parse_cell(c, r->layout.separator, '.').valid;
    bool with_comma = parse_cell(c, r->layout.separator, ',').valid;
    if (with_point && with_comma && has_comma)
        return refuse_two_ways(r, c);
    if (with_point && with_comma && r->layout.separator == ';')
        reading_note(r->t->job,
                     "read the point in \"%s\" as the decimal mark; if it groups thousands, pass --decimal comma",
                     excerpt_of(c.start, c.end).text);
    r->layout.mark = with_comma && !with_point ? ',' : '.';
    r->mark_is_certain = with_point != with_comma;
    return true;
}

static bool refuse_cell(const table_reader *r, cell c, number parsed, bool leads_row)
{
    char advice[128] = "";
    bool with_points = r->layout.mark != ',';
    if (parse_cell(c, r->layout.separator, with_points ? ',' : '.').valid)
        (void)snprintf(advice, sizeof advice, " where the decimal mark is a %s", with_points ? "point" : "comma");
    else if (r->rows > 0 && (r_index_end(c.start) || is_word(c, "columns") || is_word(c, "column")))
        (void)snprintf(advice, sizeof advice,
                       "; the matrix was printed in several blocks, so save it with writematrix or write.csv");
    else if (r->rows == 0 && leads_row && r->layout.may_skip_column)
        (void)snprintf(advice, sizeof advice, "; if the first column holds labels, pass --skip-cols %" PRId64,
                       r->t->job->options.skip_cols + r->layout.margin + 1);
    else if (r->rows == 0 && r->layout.may_skip_row)
        (void)snprintf(advice, sizeof advice, "; if the line is a heading, pass --skip-rows %" PRId64, r->t->line);
    return refuse_number(r->t, c, parsed, advice);
}

static bool append_scaled(const table_reader *r, cell c, number parsed)
{
    if (r->t->job->matrix.type == CROUT_I64)
        return append_whole(r, c, r->layout.mark == ',' ? ',' : '.', parsed);
    int tens = r->layout.tens;
    scalar value = parsed.value;
    scalar scaled = tens ? (scalar){shift_decimal_point(value.re, tens), shift_decimal_point(value.im, tens)} : value;
    if (isinf(scaled.re) != isinf(value.re) || isinf(scaled.im) != isinf(value.im))
        return bad_file(r->t->job, r->t->line, "an entry times the scale is too large for f64");
    return append_entry(r->t->job, r->t->line, scaled, parsed.imaginary);
}

/* Takes the numbers of a cell whose columns touch, and returns whether it was such a cell. The last number is left in
 * the text as the next cell, since the window may have cut it. */
static bool take_touching_numbers(table_reader *r, cell c)
{
    cell rest = c;
    number parsed = {0};
    for (const char *start = c.start;
         r->layout.separator == ' ' && r->layout.mark != ',' && cut_touching_number(&rest, &parsed.value.re);
         start = rest.start)
        append_scaled(r, (cell){start, rest.start, false}, parsed);
    if (rest.start == c.start)
        return false;
    if (!r->touching_noted)
        reading_note(r->t->job, "read \"%s\" on line %" PRId64 ", and others like it, as numbers whose columns touch",
                     excerpt_of(c.start, c.end).text, r->t->line);
    r->touching_noted = true;
    r->t->at = rest.start;
    return true;
}

bool take_cell(table_reader *r, cell c, bool leads_row)
{
    reading *job = r->t->job;
    if (!r->layout.mark && !settle_mark(r, c))
        return false;
    number parsed = parse_cell(c, r->layout.separator, r->layout.mark == ',' ? ',' : '.');
    if (!parsed.valid)
        return take_touching_numbers(r, c) || refuse_cell(r, c, parsed, leads_row);
    if (parsed.grouping == ',' && !r->mark_is_certain)
        return refuse_two_ways(r, c);
    if (parsed.grouping == NO_BREAK_SPACE && r->layout.separator == ' ' && r->layout.mark != ',' && !c.quoted)
        return bad_file(job, r->t->line,
                        "\"%s\" can be read two ways: pass --separator tab if it is one number, or else replace its "
                        "no-break space with a plain one",
                        excerpt_of(c.start, c.end).text);
    if (parsed.grouping && !r->grouping_noted) {
        reading_note(job,
                     "read \"%s\" on line %" PRId64 ", and others like it, as one number with its thousands grouped",
                     excerpt_of(c.start, c.end).text, r->t->line);
        r->grouping_noted = true;
    }
    return append_scaled(r, c, parsed);
}
