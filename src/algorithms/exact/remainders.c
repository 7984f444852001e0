/* The Chinese remainder theorem, by Garner's algorithm with signed digits. */
#include "algorithms/exact/exact.h"

#include "base/memory.h"

#include <stdlib.h>

enum { CHAINS = 4 };

/* The one residue whose magnitude is below half of the prime. */
static int32_t least_residue(int32_t x, prime_modulus m)
{
    return (int32_t)(x > m.prime / 2 ? x - m.prime : x < -(m.prime / 2) ? x + m.prime : x);
}

/* Turns residues into the digits of d0 + p0 (d1 + p1 (d2 + ...)). Each digit needs that sum so far modulo its own
 * prime, and several of those are taken side by side, since each is a long chain. */
static void find_digits(prime_basis basis, int32_t *digits)
{
    for (int64_t first = 0; first < basis.count; first += CHAINS) {
        int64_t chains = smaller(CHAINS, basis.count - first);
        int32_t sums[CHAINS] = {0}, places[CHAINS] = {1, 1, 1, 1};
        for (int64_t i = 0; i < first + chains; i++) {
            if (i >= first) {
                prime_modulus m = basis.moduli[i];
                digits[i] = least_residue(modular_product(digits[i] - sums[i - first], basis.weights[i], m), m);
            }
            for (int64_t c = larger(0, i - first + 1); c < chains; c++) {
                prime_modulus m = basis.moduli[first + c];
                sums[c] = reduced(sums[c] + (int64_t)places[c] * digits[i], m);
                places[c] = modular_product(places[c], (int32_t)basis.moduli[i].prime, m);
            }
        }
    }
}

/* x = x factor + addend, which stays positive. */
static void multiply_and_add(crout_integer *x, int64_t factor, int64_t addend)
{
    __extension__ __int128 carry = addend;
    for (int64_t i = 0; i < x->limb_count; i++) {
        carry += __extension__(__int128) x->limbs[i] * factor;
        x->limbs[i] = (uint64_t)carry;
        carry >>= 64;
    }
    x->limbs[x->limb_count++] = (uint64_t)carry;
    while (x->limbs[x->limb_count - 1] == 0)
        x->limb_count--;
}

bool integer_from_residues(prime_basis basis, int32_t *residues, crout_integer *made)
{
    int64_t top = basis.count - 1;
    find_digits(basis, residues);
    while (top >= 0 && residues[top] == 0)
        top--;
    *made = (crout_integer){0};
    if (top < 0)
        return true;
    /* A digit has under 24 bits, and the last carry needs a limb too. */
    if (!allocation_allowed() || !(made->limbs = malloc((size_t)(top * 3 / 8 + 2) * sizeof *made->limbs)))
        return false;
    /* The lower digits together are less than half of the top one's place, so that digit has the sign. */
    made->sign = residues[top] < 0 ? -1 : 1;
    for (int64_t i = top; i >= 0; i--)
        multiply_and_add(made, basis.moduli[i].prime, (int64_t)made->sign * residues[i]);
    return true;
}
