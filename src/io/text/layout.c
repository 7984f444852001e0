#include "io/text/layout.h"

#include <inttypes.h>

/* The sampled lines, divided into the headings and the rows below them. */
typedef struct table {
    reading *job;
    const line_shape *top, *rows, *end;
    const line_shape *header; /* the last heading, or NULL */
} table;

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

static bool leaves_corner_empty(const line_shape *header, const line_shape *rows, const line_shape *end)
{
    if (header->first == rows->first + 1 && same_width(header, rows))
        return true;
    /* Between spaces, as pandas prints a table, only the indent shows the corner. */
    bool indented = *header->start == ' ' && *rows->start != ' ' && header->width == rows->width - 1;
    return indented && (leads_are_names(rows, end) || (leads_count_up(rows, end) && rows->lead_value == 0));
}

/* R quotes its column names but not its entries, so a first line of quoted integers is a header. */
static bool is_quoted_header(const line_shape *shape, const line_shape *end)
{
    bool header = is_row(shape) && !shape->has_bare_number && !shape->has_fraction && shape + 1 < end;
    for (const line_shape *row = shape + 1; row < end; row++)
        header &= row->has_bare_number;
    return header;
}

/* Whether the line is pandas' ",0,1,2". Only labels below the corner tell that header from a row with an empty cell. */
static bool is_numbered_header(const line_shape *shape, const line_shape *end)
{
    const line_shape *rows = shape + 1;
    if (rows >= end || !leaves_corner_empty(shape, rows, end))
        return false;
    return (leads_are_names(rows, end) && (shape->first > 0 || shape->counts_up)) ||
           (shape->counts_up && leads_count_up(rows, end) && shape->lead_value == rows->lead_value);
}

static bool any_has_fraction(const line_shape *rows, const line_shape *end)
{
    while (rows < end && !rows->has_fraction)
        rows++;
    return rows < end;
}

/* These two recognise the numbering that pandas writes with only its index, or only its header. */
static bool may_number_rows(const line_shape *rows, const line_shape *end)
{
    bool likely = rows->width == end - rows + 1 || any_has_fraction(rows, end);
    return rows->lead_value == 0 ? likely || end - rows > 2 : likely && end - rows > 2;
}

static bool may_number_columns(const line_shape *row, const line_shape *end)
{
    bool likely = row->width > 2 || end - row > 2 || any_has_fraction(row + 1, end);
    return likely && row->counts_up && row->lead_value == 0 && row->numbers > 1 && row + 1 < end;
}

static bool find_labels(const table *tab, label_kind *labels)
{
    const line_shape *header = tab->header, *row = tab->rows;
    if (tab->job->options.skip_cols > 0 || row->width - row->first < 2)
        return true;
    bool header_is_one_short = header && header->width == row->width - 1;
    if (header && leaves_corner_empty(header, row, tab->end))
        *labels = LABELS_ANY;
    else if (header_is_one_short && row->lead.quoted && row->has_bare_number) /* R's write.table */
        *labels = LABELS_ANY;
    else if (leads_are_names(row, tab->end) && (header || tab->end - row > 1))
        *labels = LABELS_NAMES;
    if (*labels != LABELS_NONE || tab->end - row < 2 || !leads_count_up(row, tab->end))
        return true;

    if (header_is_one_short && !header->before_gap)
        return bad_file(tab->job, row->line,
                        "the first column has no name and may only number the rows; pass --skip-cols 1 to drop it, or "
                        "--skip-rows %" PRId64 " to keep it",
                        header->line);
    if (header ? same_width(header, row) : may_number_rows(row, tab->end))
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

bool find_layout(reading *job, const line_sample *seen, table_layout *made)
{
    table tab = {job, seen->lines, seen->lines, seen->lines + seen->count, NULL};
    if (seen->count > 0)
        tab.rows = after_headings(tab.top, tab.end);
    if (tab.rows == tab.end && seen->count > 0)
        return bad_file(job, tab.end[-1].line, "\"%s\" is not a row of numbers, and no line above it is%s",
                        excerpt_of(tab.end[-1].start, tab.end[-1].end).text,
                        seen->count == SAMPLED_LINES ? "; --skip-rows passes a longer preamble" : "");
    if (tab.rows == tab.end)
        return bad_file(job, 0, "it holds no numbers");
    tab.rows += is_numbered_header(tab.rows, tab.end) || is_quoted_header(tab.rows, tab.end);
    tab.header = tab.rows > tab.top ? tab.rows - 1 : NULL;

    *made = (table_layout){.separator = seen->separator,
                           .mark = job->options.decimal_mark,
                           .heading_lines = tab.header ? tab.header->last_line : 0,
                           .one_column = tab.rows->cells == 1};
    for (const line_shape *row = tab.rows; row < tab.end && !made->mark; row++)
        made->mark = row->proven_mark;
    bool commas_in_doubt = seen->separator == ',' && !job->options.separator && !job->options.decimal_mark;
    if (!find_margin(&tab, &made->margin) || !find_labels(&tab, &made->labels) ||
        (commas_in_doubt && !weigh_commas(job, seen, (int)(tab.rows - tab.top))))
        return false;
    note_what_is_skipped(&tab, made);
    return true;
}
