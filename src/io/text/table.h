/* The state of the reader of delimited text. */
#ifndef CROUT_IO_TEXT_TABLE_H
#define CROUT_IO_TEXT_TABLE_H

#include "io/text/layout.h"

typedef struct table_reader {
    text *t;
    table_layout layout;
    bool mark_is_certain, grouping_noted, touching_noted;
    int64_t rows, cols, totals;
    int64_t last_line, gaps; /* the last row's line, and the count of gaps between rows */
} table_reader;

/* Takes plain real numbers for as long as they come, and returns their count. Nearly every cell goes this way. */
int64_t take_plain_cells(const table_reader *r);
/* Takes a number in any spelling. */
bool take_cell(table_reader *r, cell c, bool leads_row);

#endif
