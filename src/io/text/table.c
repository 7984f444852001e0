/* Reads delimited text. */
#include "io/entries.h"
#include "io/formats.h"
#include "io/text/layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct table_reader {
    text *t;
    table_layout layout;
    bool mark_is_certain, grouping_noted;
    int64_t rows, cols;
    int64_t last_line, gaps; /* where the last row was, and how often empty rows came between two others */
} table_reader;

/* Takes plain real numbers for as long as they come, and returns their count. Nearly every cell goes this way. */
static int64_t take_plain_cells(text *t, char separator, char mark)
{
    for (int64_t taken = 0;; taken++) {
        skip_blanks(t, separator);
        double value = 0;
        const char *end = scan_decimal(t->at, mark, &value), *next = end;
        if (!end || end - t->at > LONGEST_NUMBER || end[-1] == ',' || isinf(value))
            return taken;
        while (*next == ' ')
            next++;
        bool separated = separator == ' ' ? next > end && !(is_sign(*next) && next[1] == ' ') : *next == separator;
        if ((!separated && *next != '\n') || next + 2 >= t->end || !append_real(t->job, t->line, value))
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

/* The first number with a point or a comma decides, if the survey couldn't. */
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
    char advice[96] = "";
    bool with_points = r->layout.mark != ',';
    if (parse_cell(c, r->layout.separator, with_points ? ',' : '.').valid)
        (void)snprintf(advice, sizeof advice, " where the decimal mark is a %s", with_points ? "point" : "comma");
    else if (r->rows == 0)
        (void)snprintf(advice, sizeof advice, "; if the line is a heading, pass --skip-rows %" PRId64 "%s", r->t->line,
                       leads_row ? ", or for row labels --skip-cols 1" : "");
    return refuse_number(r->t, c, parsed, advice);
}

static bool take_cell(table_reader *r, cell c, bool leads_row)
{
    reading *job = r->t->job;
    if (!r->layout.mark && !settle_mark(r, c))
        return false;
    number parsed = parse_cell(c, r->layout.separator, r->layout.mark == ',' ? ',' : '.');
    if (!parsed.valid)
        return refuse_cell(r, c, parsed, leads_row);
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
    return append_entry(job, r->t->line, parsed.value, parsed.imaginary);
}

/* Passes the skipped columns, the margin and the label. Returns whether any of them was filled. */
static bool pass_row_start(const table_reader *r, int64_t *column)
{
    text *t = r->t;
    int64_t skipped = t->job->options.skip_cols, label = skipped + r->layout.margin;
    bool filled = false;
    cell c;
    for (; *column < label + (r->layout.labels != LABELS_NONE) && next_cell(t, r->layout.separator, &c); ++*column) {
        filled |= is_filled(c);
        if (!is_filled(c) || *column < skipped)
            continue;
        if (*column < label)
            bad_file(t->job, t->line, "\"%s\" stands in a column that is empty above", excerpt_of(c.start, c.end).text);
        else if (r->layout.labels == LABELS_NAMES && kind_of_cell(c, r->layout.separator) == CELL_NUMBER)
            bad_file(t->job, t->line, "\"%s\" stands below row labels; if it is one too, pass --skip-cols 1",
                     excerpt_of(c.start, c.end).text);
    }
    return filled;
}

static bool refuse_empty_cell(const text *t, int64_t column)
{
    return bad_file(t->job, t->line, "cell %" PRId64 " is empty; write 0 if it is zero", column + 1);
}

static bool end_row(table_reader *r, int64_t entries, int64_t first_empty)
{
    text *t = r->t;
    if (t->variables > 1)
        return bad_file(t->job, t->line, "a second variable begins above; save one matrix to a file");
    if (first_empty >= 0 && entries < larger(r->cols, 1))
        return refuse_empty_cell(t, first_empty);
    if (entries == 0)
        return bad_file(t->job, t->line, "the row has no numbers");
    if (r->rows > 0 && entries != r->cols)
        return bad_file(t->job, t->line, "the row has %" PRId64 " number%s, but line %" PRId64 " has %" PRId64 "%s",
                        entries, plural_s(entries), r->last_line, r->cols,
                        r->layout.separator == ',' && entries + r->cols == 3
                            ? "; if the commas are decimal marks, pass --decimal comma"
                            : "");
    r->cols = entries;
    r->rows++;
    r->last_line = t->line;
    return true;
}

/* Returns whether the line had a filled cell. */
static bool read_row(table_reader *r)
{
    text *t = r->t;
    char separator = r->layout.separator;
    int64_t column = 0, first_empty = -1, before = t->job->appended;
    bool filled = pass_row_start(r, &column), quoted = false;
    for (cell c; reading_ok(t->job); column++) {
        /* A mark that no text holds sends every fraction the slow way. */
        bool usable = r->layout.mark && r->layout.mark != separator;
        if (first_empty < 0)
            column += take_plain_cells(t, separator, (char)(usable ? r->layout.mark : '\r'));
        if (!next_cell(t, separator, &c))
            break;
        quoted = c.quoted;
        if (!is_filled(c))
            first_empty = first_empty < 0 ? column : first_empty;
        else if (first_empty >= 0)
            refuse_empty_cell(t, first_empty);
        else
            take_cell(r, c, column == 0);
    }
    /* A lone "" is how a missing value is written in a table of one column. */
    filled |= t->job->appended > before || (column == 1 && quoted);
    return filled && end_row(r, t->job->appended - before, first_empty);
}

static void read_rows(table_reader *r)
{
    text *t = r->t;
    bool gap = false;
    for (int64_t expected = t->line - t->comments; reading_ok(t->job) && next_line(t); skip_line(t)) {
        gap |= r->cols == 1 && t->line - t->comments > expected;
        if (t->line >= r->layout.first_line) {
            bool filled = read_row(r);
            r->gaps += filled && gap;
            gap = !filled;
        }
        expected = t->line - t->comments + 1;
    }
}

/* Passes Excel's "sep=;". Returns the separator that is asked for, or 0. */
static char demanded_separator(text *t)
{
    char demanded = t->job->options.separator;
    next_line(t);
    const char *at = t->at + (*t->at == '"');
    if (!spells(at, "sep=") || !at[4] || !strchr(",;\t| ", at[4]))
        return demanded;
    if (!demanded)
        demanded = at[4];
    skip_line(t);
    return demanded;
}

static bool lay_out(text *t, table_layout *layout)
{
    char demanded = demanded_separator(t);
    next_line(t);
    if (!t->ended)
        text_slide(t);
    survey *seen = host_allocate(sizeof *seen);
    if (!seen)
        return reading_fail(t->job, CROUT_NO_MEMORY, "no memory to read it");
    survey_with_best_separator(t, demanded, seen);
    bool found = find_layout(t->job, seen, layout);
    host_release(seen);
    return found;
}

void read_table(text *t)
{
    reading *job = t->job;
    table_reader r = {.t = t};
    if (!settle_type(job, CROUT_F64) || !lay_out(t, &r.layout))
        return;
    r.mark_is_certain = r.layout.mark != 0;
    read_rows(&r);
    if (!reading_ok(job))
        return;
    if (t->comments > 0)
        reading_note(job, "skipped %" PRId64 " comment line%s", t->comments, plural_s(t->comments));
    if (r.gaps > 0)
        reading_note(job, "skipped empty rows in %" PRId64 " place%s between the others", r.gaps, plural_s(r.gaps));
    if (r.layout.mark == ',' && !job->options.decimal_mark)
        reading_note(job, "read the commas as decimal marks");
    char separator = r.layout.separator;
    job->info.format = separator == ' ' ? CROUT_FORMAT_TEXT : separator == '\t' ? CROUT_FORMAT_TSV : CROUT_FORMAT_CSV;
    shape_appended(job, r.rows, r.cols, 1);
}
