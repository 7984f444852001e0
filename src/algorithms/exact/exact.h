/* Exact determinants: Hadamard's bound, the determinant modulo enough primes to cover it, and the Chinese remainder
 * theorem. Every one of those primes is used, so the result is proved. */
#ifndef CROUT_ALGORITHMS_EXACT_EXACT_H
#define CROUT_ALGORITHMS_EXACT_EXACT_H

#include "algorithms/steps.h"

/* ---- primes.c ---- */

/* Falling primes, in host memory. */
typedef struct prime_basis {
    prime_modulus *moduli;
    int64_t count;
    int32_t *weights; /* for each prime, the inverse of the product of those before it */
} prime_basis;

/* Chooses primes for matrices of this order, whose product exceeds twice a bound with this logarithm, in
 * PARTS_OF_A_BIT. Returns false if there is no memory. */
bool choose_primes(int64_t order, int64_t log_bound, prime_basis *made);
void free_primes(prime_basis basis);

/* ---- residues.c ---- */

/* `bounds` has a hadamard_bound for each member. */
void hadamard_bounds(queue *q, view a, view bounds);

/* A member's determinant modulo each row of `moduli`, into its column of `residues`. Both are packed. */
void determinant_residues(queue *q, view a, view moduli, view residues);

/* ---- remainders.c ---- */

/* The integer of least magnitude with these residues, which are overwritten. Returns false if there is no memory. */
bool integer_from_residues(prime_basis basis, int32_t *residues, crout_integer *made);

#endif
