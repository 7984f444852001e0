/* Determinants in print. */
#ifndef CROUT_COMMON_DETERMINANT_TEXT_H
#define CROUT_COMMON_DETERMINANT_TEXT_H

#include "crout.h"

enum { DETERMINANT_BYTES = 96 };
/* To 15 significant digits, or 7 in single precision, whatever the exponent. */
void format_determinant(char to[DETERMINANT_BYTES], crout_determinant d, int type);
int digits_of_logarithm(double logarithm, int type);

#endif
