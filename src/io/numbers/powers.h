/* Powers of ten to 128 bits, for turning decimal digits into binary numbers and back. */
#ifndef CROUT_IO_NUMBERS_POWERS_H
#define CROUT_IO_NUMBERS_POWERS_H

#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

enum { LARGEST_POWER_OF_TEN = 344 };

/* The power is (high * 2^64 + low + less than 1) * 2^exponent, and the top bit of `high` is set. */
typedef struct power_of_ten {
    uint64_t high, low;
    int exponent;
} power_of_ten;

/* To be called before powers_of_ten is read. */
void prepare_powers_of_ten(void);
/* Indexed from -LARGEST_POWER_OF_TEN to LARGEST_POWER_OF_TEN. */
extern const power_of_ten *const powers_of_ten;

/* The product's bits from the 64th up. They fall short of the exact product by less than 2. */
static inline uint128 times_power(uint64_t factor, const power_of_ten *power)
{
    return (uint128)factor * power->high + (((uint128)factor * power->low) >> 64);
}

#endif
