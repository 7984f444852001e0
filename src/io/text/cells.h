/* Cuts text into lines and cells, minding quotes and comments. */
#ifndef CROUT_IO_TEXT_CELLS_H
#define CROUT_IO_TEXT_CELLS_H

#include "io/text/text.h"

#include <string.h>

/* A cell's text, without quotes and surrounding blanks. The pointers are valid until the window slides. */
typedef struct cell {
    const char *start, *end;
    bool quoted;
} cell;

/* From the start of a line, passes comment lines and blank ones. Returns false at the end of the text. */
bool next_line(text *t);
/* Takes the line's next cell, or returns false at the line's end, which skip_line then passes. A separator of ' ' is
 * any run of blanks. */
bool next_cell(text *t, char separator, cell *found);
/* Whether a comment begins here, after an entry. */
bool starts_remark(const char *at);
/* Reports why parse_number didn't take the cell, followed by `advice`. */
bool refuse_number(const text *t, cell c, number parsed, const char *advice);

static inline bool is_filled(cell c)
{
    return c.start < c.end;
}

static inline bool is_word(cell c, const char *lower_case)
{
    return (size_t)(c.end - c.start) == strlen(lower_case) && spells(c.start, lower_case);
}

#endif
