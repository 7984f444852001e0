/* Works out a table's layout from its first lines. Every guess that drops or reinterprets something is noted. */
#ifndef CROUT_IO_TEXT_LAYOUT_H
#define CROUT_IO_TEXT_LAYOUT_H

#include "io/text/preamble.h"

typedef enum label_kind { LABELS_NONE, LABELS_NAMES, LABELS_ANY } label_kind;

typedef struct table_layout {
    char separator;
    char mark;             /* the decimal mark, or 0 if the first lines don't give it away */
    int64_t heading_lines; /* the number of the last line above the rows */
    bool one_column;
    int64_t margin;    /* empty columns on the left */
    label_kind labels; /* the row labels, in the column after the margin */
    bool indented;     /* tabs at the start of a row are not empty cells */
    size_line size;
    int tens; /* every entry is to be multiplied by this power of ten */
    /* If the first row is refused, these say whether its line, or the first column, looks like something to skip. */
    bool may_skip_row, may_skip_column;
} table_layout;

/* Samples the first lines with the separator that turns the most of them into rows. */
void sample_with_best_separator(const text *t, char demanded, line_sample *made);
/* Whether the text is like "1 2; 3 4": MATLAB's rows without their brackets. */
bool semicolons_end_rows(const text *t);
/* Notes or refuses comma-separated rows that could each be one number, like "1,234". */
bool weigh_commas(reading *job, const line_sample *seen, int first_row);

/* The first line that is not a heading of words, or `end`. The range must not be empty. */
const line_shape *after_headings(const line_shape *top, const line_shape *end);

/* Whether a line that after_headings left as the first row looks enough like a heading to hint at skipping it. */
bool may_be_heading(const line_shape *shape, const line_shape *end);

bool find_layout(reading *job, const line_sample *seen, table_layout *made);

#endif
