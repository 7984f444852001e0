/* The banner and the size line of a Matrix Market file. */
#ifndef CROUT_IO_MARKET_HEADER_H
#define CROUT_IO_MARKET_HEADER_H

#include "io/text/cells.h"

typedef enum market_symmetry { MARKET_GENERAL, MARKET_SYMMETRIC, MARKET_SKEW, MARKET_HERMITIAN } market_symmetry;

typedef struct market_header {
    bool vector, coordinate;
    int values; /* numbers that make an entry: 0 for a pattern, 2 if complex */
    market_symmetry symmetry;
    int64_t entries; /* the count of entry lines that follow */
} market_header;

/* Reads both lines into `header`, and sets the matrix's type and shape. */
bool read_market_header(text *t, market_header *header);

/* Reads a size or an index. `what` names the number in messages. */
bool take_market_integer(text *t, const char *what, int64_t *value);
bool end_market_line(text *t);

#endif
