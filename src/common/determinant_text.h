/* Formats determinants for the crout and crout-mpi programs. */
#ifndef CROUT_COMMON_DETERMINANT_TEXT_H
#define CROUT_COMMON_DETERMINANT_TEXT_H

#include "crout.h"

enum { DETERMINANT_BYTES = 96 };
/* Writes a determinant to 15 significant digits, or 7 in single precision, whatever the exponent. */
void format_determinant(char to[DETERMINANT_BYTES], crout_determinant d, int type);
/* The count of significant digits to print of the log of a determinant of this type. */
int digits_of_logarithm(double logarithm, int type);

#endif
