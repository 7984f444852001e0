#include "io/text/layout.h"

#include <inttypes.h>

/* The surveyed lines, parted into the headings and the rows below them. */
typedef struct table {
    reading *job;
    const line_shape *top, *rows, *end;
    const line_shape *header; /* the last heading, or NULL */
} table;

static bool same_width(const line_shape *a, const line_shape *row)
{
    return a->width == row->width || (row->cut && a->width > row->width);
}

/* A row of the most common kind, or failing that the last line. */
static const line_shape *typical_row(const line_shape *top, const line_shape *end)
{
    const line_shape *best = end - 1;
    int most = 1;
    for (const line_shape *row = top; row < end; row++) {
        int alike = 0;
        for (const line_shape *other = top; other < end; other++)
            alike += is_row(row) && is_row(other) && other->width == row->width && other->lead_kind == row->lead_kind;
        if (alike >= most) {
            best = row;
            most = alike;
        }
    }
    return best;
}

static bool has_word(const line_shape *shape)
{
    for (const char *at = shape->start; at + 3 < shape->end; at++) {
        if (is_letter(at[0]) && is_letter(at[1]) && is_letter(at[2]) && is_letter(at[3]))
            return true;
    }
    return false;
}

static bool is_only_words(const line_shape *shape, const line_shape *typical)
{
    if (shape->numbers > 0)
        return false;
    if (shape->garbled == 0)
        return true;
    bool like_a_labelled_row = typical->lead_kind == CELL_NAME && shape->names == 1 && same_width(shape, typical);
    bool like_a_title = shape->width < typical->width && has_word(shape);
    return (shape->names > 0 && !like_a_labelled_row) || like_a_title;
}

/* "Run 7" or "Rows,3". Such a line might also be a row with a typo, so it must not look like the rows. */
static bool is_caption(const line_shape *shape, const line_shape *typical)
{
    if (shape->names == 0 || same_width(shape, typical) || shape->names < shape->numbers - 1)
        return false;
    if (shape->lead_kind == CELL_NUMBER)
        return shape->before_gap && has_word(shape);
    return shape->before_gap || (typical->lead_kind == CELL_NUMBER && shape->numbers != typical->numbers);
}

static const line_shape *after_headings(const line_shape *top, const line_shape *end)
{
    const line_shape *typical = typical_row(top, end), *rows = top;
    for (const line_shape *shape = top; shape < end; shape++) {
        bool like_the_rows = is_row(shape) && same_width(shape, typical) && shape->lead_kind == typical->lead_kind;
        if (is_only_words(shape, typical) || is_caption(shape, typical))
            rows = shape + 1;
        else if (shape->lead_kind != CELL_NAME || like_the_rows)
            break;
    }
    return rows;
}

static bool leads_are_names(const line_shape *rows, const line_shape *end)
{
    for (const line_shape *row = rows; row < end; row++) {
        if (row->lead_kind != CELL_NAME || row->first != rows->first)
            return false;
    }
    return true;
}

static bool leads_count_up(const line_shape *rows, const line_shape *end)
{
    for (const line_shape *row = rows; row < end; row++) {
        if (row->lead_kind != CELL_NUMBER || row->lead_value != rows->lead_value + (double)(row - rows))
            return false;
    }
    return rows->lead_value == 0 || rows->lead_value == 1;
}

static bool leaves_corner_empty(const line_shape *header, const line_shape *row)
{
    return header->first == row->first + 1 && same_width(header, row);
}

/* R puts names in quotes, and numbers not. */
static bool is_quoted_header(const line_shape *shape, const line_shape *end)
{
    bool header = is_row(shape) && !shape->has_bare_number && !shape->has_fraction && shape + 1 < end;
    for (const line_shape *row = shape + 1; row < end; row++)
        header &= row->has_bare_number;
    return header;
}

/* pandas' ",0,1,2". It takes labels below the corner to tell it from a row with an empty cell. */
static bool is_numbered_header(const line_shape *shape, const line_shape *end)
{
    const line_shape *rows = shape + 1;
    if (rows >= end || !leaves_corner_empty(shape, rows))
        return false;
    return leads_are_names(rows, end) ||
           (shape->counts_up && leads_count_up(rows, end) && shape->lead_value == rows->lead_value);
}

static bool find_labels(const table *tab, label_kind *labels)
{
    const line_shape *header = tab->header, *row = tab->rows;
    if (tab->job->options.skip_cols > 0 || row->width - row->first < 2)
        return true;
    bool header_is_one_short = header && header->width == row->width - 1;
    if (header && leaves_corner_empty(header, row))
        *labels = LABELS_ANY;
    else if (header_is_one_short && row->lead.quoted && row->has_bare_number) /* R's write.table */
        *labels = LABELS_ANY;
    else if (leads_are_names(row, tab->end) && (header || tab->end - row > 1))
        *labels = LABELS_NAMES;
    if (*labels != LABELS_NONE || !header || tab->end - row < 2 || !leads_count_up(row, tab->end))
        return true;

    if (header_is_one_short && !header->before_gap)
        return bad_file(tab->job, row->line,
                        "the first column has no name and may only number the rows; pass --skip-cols 1 to drop it, or "
                        "--skip-rows %" PRId64 " to keep it",
                        header->line);
    if (same_width(header, row))
        reading_note(tab->job, "kept the first column; if it only numbers the rows, pass --skip-cols 1");
    return true;
}

/* Columns that are empty all the way down are padding, unless the header names them. */
static bool find_margin(const table *tab, int64_t *margin)
{
    const line_shape *header = tab->header, *first_row = tab->rows;
    *margin = header && same_width(header, first_row) ? header->first : INT64_MAX;
    for (const line_shape *row = first_row; row < tab->end; row++)
        *margin = smaller(*margin, row->first);
    if (header && header->width > first_row->width && header->width <= first_row->cells && !first_row->cut)
        return bad_file(tab->job, first_row->line, "cell %" PRId64 " is empty; write 0 if it is zero",
                        tab->job->options.skip_cols + first_row->width + 1);
    return true;
}

/* As pandas does when it leaves out its index. */
static bool may_number_columns(const line_shape *row, const line_shape *end)
{
    bool likely = end - row == row->width + 1;
    for (const line_shape *below = row + 1; below < end; below++)
        likely |= below->has_fraction;
    return likely && row->counts_up && row->lead_value == 0 && row->numbers > 1;
}

static void note_what_is_skipped(const table *tab, const table_layout *layout)
{
    const line_shape *header = tab->header, *row = tab->rows;
    if (header == tab->top)
        reading_note(tab->job, "skipped the heading on line %" PRId64 " (\"%s\")", header->line,
                     excerpt_of(header->start, header->end).text);
    else if (header)
        reading_note(tab->job, "skipped the headings on lines %" PRId64 " to %" PRId64 " (\"%s\" to \"%s\")",
                     tab->top->line, header->line, excerpt_of(tab->top->start, tab->top->end).text,
                     excerpt_of(header->start, header->end).text);
    if (layout->margin > (layout->separator == '|'))
        reading_note(tab->job, "skipped %" PRId64 " empty column%s on the left", layout->margin,
                     plural_s(layout->margin));
    if (layout->labels != LABELS_NONE)
        reading_note(tab->job, "skipped the row labels in the first column (\"%s\", ...)",
                     excerpt_of(row->lead.start, row->lead.end).text);
    if (header && same_width(header, row) && names_a_total(header->last))
        reading_note(tab->job, "kept the column \"%s\"; delete it if it only sums up the others",
                     excerpt_of(header->last.start, header->last.end).text);
    if (!header && may_number_columns(row, tab->end))
        reading_note(tab->job, "kept line %" PRId64 "; if it only numbers the columns, pass --skip-rows %" PRId64,
                     row->line, row->line);
}

bool find_layout(reading *job, const survey *seen, table_layout *made)
{
    table tab = {job, seen->lines, seen->lines, seen->lines + seen->count, NULL};
    if (seen->count > 0)
        tab.rows = after_headings(tab.top, tab.end);
    if (tab.rows == tab.end && seen->count > 0)
        return bad_file(job, tab.end[-1].line, "\"%s\" is not a row of numbers, and no line above it is%s",
                        excerpt_of(tab.end[-1].start, tab.end[-1].end).text,
                        seen->count == SURVEYED_LINES ? "; --skip-rows passes a longer preamble" : "");
    if (tab.rows == tab.end)
        return bad_file(job, 0, "it holds no numbers");
    tab.rows += is_numbered_header(tab.rows, tab.end) || is_quoted_header(tab.rows, tab.end);
    tab.header = tab.rows > tab.top ? tab.rows - 1 : NULL;

    *made = (table_layout){seen->separator, job->options.decimal_mark, tab.rows->line, 0, LABELS_NONE};
    for (const line_shape *row = tab.rows; row < tab.end && !made->mark; row++)
        made->mark = row->proven_mark;
    bool commas_in_doubt = seen->separator == ',' && !job->options.separator && !job->options.decimal_mark;
    if (!find_margin(&tab, &made->margin) || !find_labels(&tab, &made->labels) ||
        (commas_in_doubt && !weigh_commas(job, seen, (int)(tab.rows - tab.top))))
        return false;
    note_what_is_skipped(&tab, made);
    return true;
}
