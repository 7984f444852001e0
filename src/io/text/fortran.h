/* What Fortran's fixed-width formats do to a number that is short of room. */
#ifndef CROUT_IO_TEXT_FORTRAN_H
#define CROUT_IO_TEXT_FORTRAN_H

#include "io/text/cells.h"

/* Reads "0.123-100", in which an exponent of three digits has taken the place of the E. */
number parse_without_exponent_letter(cell c);

/* Cuts the first number off a cell whose columns touch, as in "1.5-2.5" and "0.1E+010.2E+01". If there is such a
 * number, and another after it, sets `value`, moves c->start and returns true. */
bool cut_touching_number(cell *c, double *value);

#endif
