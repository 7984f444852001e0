#include "algorithms/exact/exact.h"

#include "base/memory.h"

enum { MAX_PRIME = 1 << 24, SIEVE_WINDOW = 8192 };

/* An entry takes fewer than n products of reduced residues, and all of them together stay below 2^53. So it is reduced
 * only once, when it becomes part of a factor. */
static int64_t prime_limit(int64_t order)
{
    return smaller(MAX_PRIME, (int64_t)(sqrt(0x1p53 / (double)larger(order, 1)) / 0.505));
}

/* Marks the odd composites among the numbers from `low` on, which are all above the divisors. */
static void sieve(bool *is_composite, int32_t low, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        is_composite[i] = false;
    for (int32_t divisor = 3; divisor * divisor < low + count; divisor += 2)
        for (int32_t i = divisor - 1 - (low - 1) % divisor; i < count; i += divisor)
            is_composite[i] = true;
}

/* Four running products overlap, where one would wait for itself. */
static int32_t weight_of(const prime_modulus *moduli, int64_t index)
{
    prime_modulus m = moduli[index];
    int32_t parts[4] = {1, 1, 1, 1};
    for (int64_t i = 0; i < index; i++)
        parts[i % 4] = modular_product(parts[i % 4], (int32_t)moduli[i].prime, m);
    return modular_inverse(
        modular_product(modular_product(parts[0], parts[1], m), modular_product(parts[2], parts[3], m), m), m);
}

/* At CROUT_MAX_EXACT_ORDER, 64-bit entries need the primes down to half of the limit, and so 19 bits each. */
bool choose_primes(int64_t order, int64_t log_bound, prime_basis *made)
{
    int64_t missing = log_bound + PARTS_OF_A_BIT, most = missing / (19L * PARTS_OF_A_BIT) + 1;
    *made = (prime_basis){host_allocate((size_t)most * sizeof(prime_modulus)), 0, host_allocate((size_t)most * 4)};
    if (!made->moduli || !made->weights) {
        free_primes(*made);
        return false;
    }
    bool is_composite[SIEVE_WINDOW];
    int32_t window = (int32_t)smaller(SIEVE_WINDOW, 32 * most);
    for (int32_t low = (int32_t)prime_limit(order) - window; missing >= 0; low -= window) {
        sieve(is_composite, low, window);
        for (int32_t candidate = (low + window - 2) | 1; candidate >= low && missing >= 0; candidate -= 2) {
            if (is_composite[candidate - low])
                continue;
            made->moduli[made->count] = (prime_modulus){candidate, (int64_t)(UINT64_MAX / (uint64_t)candidate)};
            made->weights[made->count] = weight_of(made->moduli, made->count);
            made->count++;
            missing -= (int64_t)(log2(candidate) * PARTS_OF_A_BIT) - 1;
        }
    }
    return true;
}

void free_primes(prime_basis basis)
{
    host_release(basis.moduli);
    host_release(basis.weights);
}
