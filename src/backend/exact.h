/* The primitives of exact determinants. backend.h's conventions hold.
 *
 * A problem is one member modulo one prime. Its working matrix is of CROUT_F64, with contiguous rows, and holds
 * integers below 2^53, so that the ordinary product is exact on it. */
#ifndef CROUT_BACKEND_EXACT_H
#define CROUT_BACKEND_EXACT_H

#include "backend/queue.h"
#include "base/modular.h"

/* Consecutive problems, which go through a member's primes and then on to the next member. */
typedef struct modular_group {
    const prime_modulus *moduli;
    int64_t primes;
    int32_t *determinants; /* of all problems, from the first member's first prime on */
    int64_t first;
} modular_group;

HOST_AND_DEVICE prime_modulus modulus_at(modular_group group, int64_t index)
{
    return group.moduli[(group.first + index) % group.primes];
}

HOST_AND_DEVICE int64_t member_at(modular_group group, int64_t index)
{
    return (group.first + index) / group.primes;
}

typedef struct exact_tuning {
    int64_t leaf;        /* the most columns of a leaf */
    int64_t group_bytes; /* the working matrices that are worth having at once */
} exact_tuning;

typedef struct exact_primitives {
    /* Adds each member's lines to its hadamard_bound. `bounds` is packed. */
    void (*bound)(queue *q, view a, view bounds);

    exact_tuning (*tune)(queue *q, view a);
    /* Fills the working matrices from the whole batch `a`. */
    void (*take_residues)(queue *q, view out, view a, modular_group group);
    void (*reduce)(queue *q, view a, modular_group group);
    /* For `width` reduced columns from `first` on: swaps whole rows until their diagonal block has an inverse, puts
     * that in its place, and multiplies the determinant by the block's. If no rows will do, both become 0. */
    void (*invert_leaf)(queue *q, view a, int64_t first, int64_t width, modular_group group);
    /* B = inverse B, reduced. B need not be reduced before. */
    void (*solve_leaf)(queue *q, view inverse, view b, modular_group group);

    /* The determinants of `count` problems of the whole batch `a`. */
    bool (*fast_residues)(queue *q, view a, modular_group group, int64_t count);
} exact_primitives;

#endif
