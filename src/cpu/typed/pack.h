/* A pack is one entry of each of LANES separate problems, and a grid is a matrix of packs. Lanes never mix, so a
 * problem's bits depend neither on its lane nor on its neighbours. */
#pragma once

#include "cpu/typed/vector.h"

typedef struct pack {
    vector part[PARTS];
} pack;

INLINE pack make_pack(vector re, vector im)
{
    pack made;
    made.part[PARTS - 1] = im;
    made.part[0] = re;
    return made;
}

INLINE pack pack_of(entry x)
{
    return make_pack(splat(real_part(x)), splat(imaginary_part(x)));
}

INLINE pack real_pack(real x)
{
    return pack_of(make_entry(x, 0));
}

INLINE vector re(pack x)
{
    return x.part[0];
}

INLINE vector im(pack x)
{
    return PARTS == 2 ? x.part[PARTS - 1] : splat(0);
}

INLINE vector pack_size(pack x)
{
    return PARTS == 2 ? magnitude(re(x)) + magnitude(im(x)) : magnitude(re(x));
}

INLINE pack choose_pack(mask which, pack yes, pack no)
{
    return make_pack(choose(which, re(yes), re(no)), choose(which, im(yes), im(no)));
}

INLINE pack pack_times(pack x, vector factor)
{
    return make_pack(re(x) * factor, im(x) * factor);
}

INLINE pack pack_minus_product(pack sum, pack a, pack b)
{
    vector first = multiply_add(re(sum), -re(a), re(b));
    if (PARTS == 1)
        return make_pack(first, first);
    vector second = multiply_add(im(sum), -im(a), re(b));
    return make_pack(multiply_add(first, im(a), im(b)), multiply_add(second, -re(a), im(b)));
}

INLINE pack pack_product(pack a, pack b)
{
    pack first = pack_times(a, re(b));
    if (PARTS == 1)
        return first;
    return make_pack(multiply_add(re(first), -im(a), im(b)), multiply_add(im(first), re(a), im(b)));
}

INLINE pack pack_scaled(entry factor, pack x)
{
    return imaginary_part(factor) == 0 ? pack_times(x, splat(real_part(factor))) : pack_product(x, pack_of(factor));
}

/* `quotient`, lane by lane. In a loop, the compiler hoists the work on a divisor that doesn't change. */
INLINE pack pack_quotient(pack a, pack b)
{
    if (PARTS == 1)
        return make_pack(re(a) / re(b), splat(0));
    mask turn = less(magnitude(re(b)), magnitude(im(b)));
    a = choose_pack(turn, make_pack(im(a), -re(a)), a);
    b = choose_pack(turn, make_pack(im(b), -re(b)), b);
    vector ratio = im(b) / re(b);
    mask huge = less(splat(REAL_MAX), maximum(pack_size(a), pack_size(b)));
    vector scale = choose(less(magnitude(re(b)), splat(TINY)), splat(LIFT), choose(huge, splat(0.5F), splat(1)));
    a = pack_times(a, scale);
    vector divisor = multiply_add(re(b) * scale, im(b) * scale, ratio);
    return make_pack(multiply_add(re(a), im(a), ratio) / divisor, multiply_add(im(a), -re(a), ratio) / divisor);
}

typedef struct grid {
    pack *data;
    int64_t rows, cols, down, across;
} grid;

INLINE pack *cell(grid g, int64_t row, int64_t col)
{
    return g.data + row * g.down + col * g.across;
}

INLINE grid subgrid(grid g, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    return (grid){cell(g, row, col), rows, cols, g.down, g.across};
}

INLINE grid flipped_grid(grid g)
{
    return (grid){g.data, g.cols, g.rows, g.across, g.down};
}

INLINE grid upside_down_grid(grid g)
{
    return (grid){cell(g, g.rows - 1, 0), g.rows, g.cols, -g.down, g.across};
}

/* Turns an upper triangle into a lower one. */
INLINE grid reversed_grid(grid g)
{
    return (grid){cell(g, g.rows - 1, g.cols - 1), g.rows, g.cols, -g.down, -g.across};
}
