/* Reads delimited text, row by row. */
#include "io/text/table.h"

#include "io/entries.h"
#include "io/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Passes the skipped columns, the margin and the label. Returns whether any of them was filled. */
static bool pass_row_start(table_reader *r, int64_t *column)
{
    text *t = r->t;
    int64_t skipped = t->job->options.skip_cols, label = skipped + r->layout.margin;
    bool filled = false;
    cell c;
    for (; *column < label + (r->layout.labels != LABELS_NONE) && next_cell(t, r->layout.separator, &c); ++*column) {
        filled |= is_filled(c);
        if (!is_filled(c) || *column < skipped)
            continue;
        if (*column == label && names_a_total(c) && r->totals++ == 0)
            reading_note(t->job, "kept the row \"%s\" on line %" PRId64 "; delete it if it only sums up the others",
                         excerpt_of(c.start, c.end).text, t->line);
        if (*column < label)
            bad_file(t->job, t->line, "\"%s\" stands in a column that is empty above", excerpt_of(c.start, c.end).text);
        else if (r->layout.labels == LABELS_NAMES && kind_of_cell(c, r->layout.separator) == CELL_NUMBER)
            bad_file(t->job, t->line, "\"%s\" stands below row labels; if it is one too, pass --skip-cols 1",
                     excerpt_of(c.start, c.end).text);
    }
    return filled;
}

static bool refuse_empty_cell(const table_reader *r, int64_t column)
{
    bool corner = r->t->line == 1 && column == 0 && r->layout.may_skip_row;
    return bad_file(r->t->job, r->t->line, "cell %" PRId64 " is empty; write 0 if it is zero%s", column + 1,
                    corner ? ", or pass --skip-rows 1 --skip-cols 1 if the first row and column are labels" : "");
}

static bool refuse_ragged_row(const table_reader *r, int64_t entries)
{
    char advice[64] = "";
    if (r->layout.separator == ',' && r->layout.mark != '.' && entries + r->cols == 3)
        (void)snprintf(advice, sizeof advice, "; if the commas are decimal marks, pass --decimal comma");
    else if (r->rows == 1 && entries > r->cols && r->layout.may_skip_row)
        (void)snprintf(advice, sizeof advice, "; if that is a heading, pass --skip-rows %" PRId64, r->last_line);
    return bad_file(r->t->job, r->t->line, "the row has %" PRId64 " number%s, but line %" PRId64 " has %" PRId64 "%s",
                    entries, plural_s(entries), r->last_line, r->cols, advice);
}

static bool end_row(table_reader *r, int64_t entries, int64_t first_empty)
{
    text *t = r->t;
    if (t->variables > 1)
        return bad_file(t->job, t->line, "a second variable begins above; save one matrix to a file");
    if (first_empty >= 0 && entries < larger(r->cols, 1))
        return refuse_empty_cell(r, first_empty);
    if (entries == 0)
        return bad_file(t->job, t->line, "the row has no numbers");
    if (r->rows > 0 && entries != r->cols)
        return refuse_ragged_row(r, entries);
    r->cols = entries;
    r->rows++;
    r->last_line = t->line;
    return true;
}

/* Reads one line as a row, and returns whether it had a filled cell. */
static bool read_row(table_reader *r)
{
    text *t = r->t;
    char separator = r->layout.separator;
    int64_t column = 0, first_empty = -1, before = t->job->appended;
    if (r->layout.indented)
        skip_blanks(t, ' ');
    bool filled = pass_row_start(r, &column), quoted = false;
    for (cell c; reading_ok(t->job); column++) {
        if (first_empty < 0 && !r->layout.tens)
            column += take_plain_cells(r);
        if (!next_cell(t, separator, &c))
            break;
        quoted = c.quoted;
        if (!is_filled(c))
            first_empty = first_empty < 0 ? column : first_empty;
        else if (first_empty >= 0)
            refuse_empty_cell(r, first_empty);
        else
            take_cell(r, c, column == 0);
    }
    /* A lone "" is how a missing value is written in a table of one column. */
    filled |= t->job->appended > before || (r->layout.one_column && quoted);
    return filled && end_row(r, t->job->appended - before, first_empty);
}

/* The count of lines passed so far that weren't comments. */
static int64_t plain_lines(const text *t)
{
    return t->line - t->comments;
}

/* `passed` is plain_lines after the last line that wasn't blank. */
static void read_rows(table_reader *r, int64_t passed)
{
    text *t = r->t;
    for (bool after_separators = false; reading_ok(t->job) && next_line(t); skip_line(t), passed = plain_lines(t)) {
        bool after_blank = plain_lines(t) > passed;
        if (t->line <= r->layout.heading_lines)
            continue;
        bool filled = read_row(r);
        /* In a table of one column, a blank line may be an empty cell. */
        r->gaps += filled && (after_separators || (after_blank && r->cols == 1));
        after_separators = !filled;
    }
}

/* Passes Excel's "sep=;". Returns the separator that this line or the options ask for, or 0. */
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
    line_sample *seen = host_allocate(sizeof *seen);
    if (!seen)
        return reading_fail(t->job, CROUT_NO_MEMORY, "no memory to read it");
    sample_with_best_separator(t, demanded, seen);
    bool found = find_layout(t->job, seen, layout);
    host_release(seen);
    return found;
}

void read_table(text *t)
{
    reading *job = t->job;
    table_reader r = {.t = t};
    int64_t passed = plain_lines(t);
    if (!settle_type(job, CROUT_F64) || !lay_out(t, &r.layout))
        return;
    r.mark_is_certain = r.layout.mark != 0;
    read_rows(&r, passed);
    if (!reading_ok(job) || !check_size_line(job, r.layout.size, r.rows, r.cols))
        return;
    if (t->comments > 0)
        reading_note(job, "skipped %" PRId64 " comment line%s", t->comments, plural_s(t->comments));
    if (r.gaps > 0)
        reading_note(job, "skipped empty rows in %" PRId64 " place%s", r.gaps, plural_s(r.gaps));
    if (r.layout.mark == ',' && !job->options.decimal_mark)
        reading_note(job, "read the commas as decimal marks");
    char separator = r.layout.separator;
    job->info.format = separator == ' ' ? CROUT_FORMAT_TEXT : separator == '\t' ? CROUT_FORMAT_TSV : CROUT_FORMAT_CSV;
    shape_appended(job, r.rows, r.cols, 1);
}
