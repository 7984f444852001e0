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

/* Rows of equally many numbers after different counts of tabs are indented. Empty cells look the same, but a
 * spreadsheet gives every row the same count of cells. */
static bool tabs_only_indent(const table *tab)
{
    const line_shape *first = tab->rows;
    bool indents_differ = false, cells_differ = false;
    for (const line_shape *row = first; row < tab->end; row++) {
        if (row->numbers != first->numbers || row->numbers != row->width - row->first)
            return false;
        indents_differ |= row->first != first->first;
        cells_differ |= row->cells != first->cells;
    }
    bool diagonal = first->numbers == 1 && tab->end[-1].first == first->first + (tab->end - first - 1);
    return indents_differ && cells_differ && !diagonal && (!tab->header || tab->header->names <= first->numbers);
}

static bool has_number_in_first_column(const table *tab)
{
    const line_shape *row = tab->rows;
    while (row < tab->end && row->lead_kind != CELL_NUMBER)
        row++;
    return row < tab->end;
}

/* A hint to skip a row or a column of data would lead to a wrong matrix. */
static void allow_hints(const table *tab, table_layout *made)
{
    const line_shape *row = tab->rows;
    made->may_skip_row = !(tab->header && same_width(tab->header, row)) && may_be_heading(row, tab->end);
    made->may_skip_column =
        is_row(row) && !has_number_in_first_column(tab) && (tab->end - row > 1 || row->lead_kind == CELL_NAME);
}

static void note_headings(const table *tab)
{
    const line_shape *header = tab->header;
    if (header == tab->top)
        reading_note(tab->job, "skipped the heading on line %" PRId64 " (\"%s\")", header->line,
                     excerpt_of(header->start, header->end).text);
    else if (header)
        reading_note(tab->job, "skipped the headings on lines %" PRId64 " to %" PRId64 " (\"%s\" to \"%s\")",
                     tab->top->line, header->line, excerpt_of(tab->top->start, tab->top->end).text,
                     excerpt_of(header->start, header->end).text);
}

static void note_rows_and_columns(const table *tab, const table_layout *layout)
{
    const line_shape *header = tab->header, *row = tab->rows;
    if (layout->indented)
        reading_note(tab->job, "read the tabs that begin some rows as indents, not as empty cells");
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

/* Sets tab->rows and tab->header, from tab->top down. */
static bool pass_headings(table *tab, bool sample_is_full)
{
    const line_shape *last = tab->end - 1;
    if (tab->top == tab->end)
        return bad_file(tab->job, 0, "it holds no numbers");
    tab->rows = after_headings(tab->top, tab->end);
    if (tab->rows == tab->end)
        return bad_file(tab->job, last->line, "\"%s\" is not a row of numbers, and no line above it is%s",
                        excerpt_of(last->start, last->end).text,
                        sample_is_full ? "; --skip-rows passes a longer preamble" : "");
    tab->rows += is_numbered_header(tab->rows, tab->end) || is_quoted_header(tab->rows, tab->end);
    tab->header = tab->rows > tab->top ? tab->rows - 1 : NULL;
    return true;
}

/* Returns whether the first line of numbers is a size to skip. The count of rows is checked once they are all read. */
static bool find_size_line(const table *tab, size_line *size)
{
    const line_shape *line = tab->rows, *header = tab->header;
    *size = parse_size_line(line);
    if (size->line && header && spells(header->start, "arma_mat_txt_"))
        return size->skipped = true;
    const line_shape *row = size->line && line + 1 < tab->end ? after_headings(line + 1, tab->end) : tab->end;
    if (row == tab->end || (header && same_width(header, line) && same_width(line, row))) {
        *size = (size_line){0};
        return false;
    }
    bool as_wide = line->entries == row->entries || (same_width(line, row) && row->entries <= row->width);
    bool can_be_row = line->garbled + line->names == 0 && as_wide;
    return size->skipped = !can_be_row && (row->cut || size_allows_cols(*size, row->entries));
}

/* Passes the headings, and any size line or scale among them. */
static bool pass_preamble(table *tab, bool sample_is_full, table_layout *made)
{
    while (pass_headings(tab, sample_is_full)) {
        note_headings(tab);
        if (tab->header)
            made->heading_lines = tab->header->last_line;
        const line_shape *line = tab->rows;
        if (!made->tens && parse_scale_line(line, &made->tens))
            reading_note(tab->job, "multiplied every entry by the scale on line %" PRId64 " (\"%s\")", line->line,
                         excerpt_of(after_blanks(line->start), line->end).text);
        else if (made->size.skipped || !find_size_line(tab, &made->size))
            return true;
        made->heading_lines = line->last_line;
        tab->top = line + 1;
    }
    return false;
}

bool find_layout(reading *job, const line_sample *seen, table_layout *made)
{
    const crout_read_options *asked = &job->options;
    table tab = {job, seen->lines, seen->lines, seen->lines + seen->count, NULL};
    *made = (table_layout){.separator = seen->separator, .mark = asked->decimal_mark};
    if (!pass_preamble(&tab, seen->count == SAMPLED_LINES, made))
        return false;

    made->one_column = tab.rows->cells == 1;
    for (const line_shape *row = tab.rows; row < tab.end && !made->mark; row++)
        made->mark = row->proven_mark;
    made->indented = seen->separator == '\t' && !asked->separator && !asked->skip_cols && tabs_only_indent(&tab);
    if (!made->indented && (!find_margin(&tab, &made->margin) || !find_labels(&tab, &made->labels)))
        return false;
    bool commas_in_doubt = seen->separator == ',' && !asked->separator && !asked->decimal_mark;
    if (commas_in_doubt && !weigh_commas(job, seen, (int)(tab.rows - seen->lines)))
        return false;
    allow_hints(&tab, made);
    note_rows_and_columns(&tab, made);
    return true;
}
