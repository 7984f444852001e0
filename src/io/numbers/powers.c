#include "io/numbers/powers.h"

#include <pthread.h>

enum { LIMBS = 24 }; /* enough for 128 bits below the smallest power */

typedef struct long_integer {
    uint64_t limbs[LIMBS];
} long_integer;

static power_of_ten table[2 * LARGEST_POWER_OF_TEN + 1];
const power_of_ten *const powers_of_ten = table + LARGEST_POWER_OF_TEN;

static void multiply_by_ten(long_integer *n)
{
    uint128 carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        carry += (uint128)n->limbs[i] * 10;
        n->limbs[i] = (uint64_t)carry;
        carry >>= 64;
    }
}

static void divide_by_ten(long_integer *n)
{
    uint128 rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        rest = rest << 64 | n->limbs[i];
        n->limbs[i] = (uint64_t)(rest / 10);
        rest %= 10;
    }
}

/* The leading bits of a fixed-point number whose units are in limb `unit`. */
static power_of_ten leading_bits(const long_integer *n, int unit)
{
    int top = LIMBS - 1;
    while (top > 2 && n->limbs[top] == 0)
        top--;
    int shift = __builtin_clzll(n->limbs[top]);
    uint128 upper = (uint128)n->limbs[top] << 64 | n->limbs[top - 1];
    uint128 lower = (uint128)n->limbs[top - 1] << 64 | n->limbs[top - 2];
    return (power_of_ten){(uint64_t)(upper << shift >> 64), (uint64_t)(lower << shift >> 64),
                          64 * (top - 1 - unit) - shift};
}

static void fill_table(void)
{
    long_integer rising = {{0}}, falling = {{0}};
    rising.limbs[2] = falling.limbs[LIMBS - 1] = 1;
    for (int i = 0; i <= LARGEST_POWER_OF_TEN; i++) {
        table[LARGEST_POWER_OF_TEN + i] = leading_bits(&rising, 2);
        table[LARGEST_POWER_OF_TEN - i] = leading_bits(&falling, LIMBS - 1);
        multiply_by_ten(&rising);
        divide_by_ten(&falling);
    }
}

void prepare_powers_of_ten(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, fill_table);
}
