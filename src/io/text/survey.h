/* What the first lines of a table look like, when they are cut at one separator. */
#ifndef CROUT_IO_TEXT_SURVEY_H
#define CROUT_IO_TEXT_SURVEY_H

#include "io/text/cells.h"

enum { SURVEYED_LINES = 100 };

typedef enum cell_kind {
    CELL_NUMBER,
    CELL_NAME,
    CELL_GARBLED /* meant as a number, by its looks: "2x", "$5", "N/A" */
} cell_kind;

/* Columns count from 0, after those that the options skip. */
typedef struct line_shape {
    int64_t line, last_line; /* a cell in quotes may span several */
    const char *start, *end;
    int64_t cells;        /* empty ones too */
    int64_t first, width; /* the first filled cell, and the one after the last */
    int64_t numbers, names, garbled;
    cell lead; /* the first filled cell */
    cell last; /* and the last */
    cell_kind lead_kind;
    double lead_value;
    bool counts_up;       /* each cell is 1 more than the one before */
    bool has_fraction;    /* some number isn't written as an integer */
    bool has_bare_number; /* some number isn't in quotes */
    char proven_mark;     /* the decimal mark that some number gives away, or 0 */
    bool before_gap;      /* a blank line follows */
    bool cut;             /* it goes on past the window */
} line_shape;

typedef struct survey {
    char separator;
    int count;
    line_shape lines[SURVEYED_LINES]; /* those with a filled cell */
} survey;

void survey_lines(const text *t, char separator, survey *made);

/* The cell as a number, in every spelling that a table with this separator allows. */
number parse_cell(cell c, char separator, char mark);
cell_kind kind_of_cell(cell c, char separator);
bool names_a_total(cell c);

/* Numbers, perhaps after a label. */
static inline bool is_row(const line_shape *shape)
{
    return shape->numbers > 0 && shape->names + shape->garbled == (shape->lead_kind != CELL_NUMBER);
}

static inline bool same_width(const line_shape *a, const line_shape *row)
{
    return a->width == row->width || (row->cut && a->width > row->width);
}

#endif
