/* A sample of a table's first lines, cut at one separator, with a summary of each line's cells. */
#ifndef CROUT_IO_TEXT_SAMPLE_H
#define CROUT_IO_TEXT_SAMPLE_H

#include "io/text/cells.h"

enum { SAMPLED_LINES = 100 };

typedef enum cell_kind {
    CELL_NUMBER,
    CELL_NAME,
    CELL_GARBLED /* the cell seems meant as a number, but is none: "2x", "$5", "N/A" */
} cell_kind;

/* The summary of one line. Columns count from 0, after those that the options skip. */
typedef struct line_shape {
    int64_t line, last_line; /* a cell in quotes may span several lines */
    const char *start, *end;
    int64_t cells;        /* the count of cells, empty ones included */
    int64_t first, width; /* the columns of the first filled cell, and after the last */
    int64_t numbers, names, garbled;
    int64_t entries; /* numbers and garbled cells, counting each of the numbers whose columns touch */
    cell lead;       /* the first filled cell */
    cell last;       /* the last filled cell */
    cell_kind lead_kind;
    double lead_value;
    double last_value;
    bool rises;           /* the numbers rise, from 0 or more */
    bool counts_up;       /* each cell is 1 more than the one before */
    bool has_fraction;    /* some number isn't written as an integer */
    bool has_bare_number; /* some number isn't in quotes */
    char proven_mark;     /* the decimal mark that some number gives away, or 0 */
    bool before_gap;      /* a blank line follows */
    bool cut;             /* the line goes on past the window */
} line_shape;

typedef struct line_sample {
    char separator;
    int count;
    line_shape lines[SAMPLED_LINES]; /* only lines with a filled cell */
} line_sample;

void sample_lines(const text *t, char separator, line_sample *made);

/* Reads the cell as a number, in every spelling that a table with this separator allows. */
number parse_cell(cell c, char separator, char mark);
cell_kind kind_of_cell(cell c, char separator);
bool names_a_total(cell c);
/* The end of the "[1,]" or "[,1]" that R prints beside a matrix, or NULL. */
const char *r_index_end(const char *at);

/* Whether the line holds only numbers, perhaps after a label. */
static inline bool is_row(const line_shape *shape)
{
    return shape->numbers > 0 && shape->names + shape->garbled == (shape->lead_kind != CELL_NUMBER);
}

static inline bool same_width(const line_shape *a, const line_shape *row)
{
    return a->width == row->width || (row->cut && a->width > row->width);
}

#endif
