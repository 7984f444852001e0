/* Moving matrices into the lanes of a grid and back, by transposing squares of registers. */
#pragma once

#include "cpu/typed/pack.h"

/* Up to LANES matrices, `stride` entries apart. Lanes past `count` load harmless filler, and are not stored. */
typedef struct group {
    matrix first;
    int64_t stride, count;
} group;

/* `length` entries of each lane, and the packs that they become. */
typedef struct line {
    entry *entries;
    pack *packs;
    int64_t length, entry_step, pack_step;
} line;

INLINE vector *part_in_line(line l, int64_t index)
{
    return &l.packs[index / PARTS * l.pack_step].part[index % PARTS];
}

static void load_line(line l, int64_t stride, int64_t count)
{
    if (PARTS == 1 && stride == 1) {
        for (int64_t i = 0; i < l.length; i++)
            *part_in_line(l, i) = load_first(l.entries + i * l.entry_step, count);
    } else if (l.entry_step == 1) {
        for (int64_t first = 0; first < l.length * PARTS; first += LANES) {
            int64_t left = l.length * PARTS - first;
            vector square[LANES];
            UNROLLED
            for (int slot = 0; slot < LANES; slot++)
                square[slot] = load_first((real *)(l.entries + smaller(slot, count - 1) * stride) + first, left);
            transpose_square(square, LANES);
            UNROLLED
            for (int i = 0; i < LANES; i++) {
                if (i < left)
                    *part_in_line(l, first + i) = square[i];
            }
        }
    } else {
        for (int64_t i = 0; i < l.length * PARTS; i++) {
            for (int slot = 0; slot < LANES; slot++)
                (*part_in_line(l, i))[slot] =
                    l.entries[smaller(slot, count - 1) * stride + i / PARTS * l.entry_step].part[i % PARTS];
        }
    }
}

static void store_line(line l, int64_t stride, int64_t count)
{
    if (PARTS == 1 && stride == 1) {
        for (int64_t i = 0; i < l.length; i++)
            store_first(l.entries + i * l.entry_step, count, *part_in_line(l, i));
    } else if (l.entry_step == 1) {
        for (int64_t first = 0; first < l.length * PARTS; first += LANES) {
            int64_t left = l.length * PARTS - first;
            vector square[LANES];
            UNROLLED
            for (int i = 0; i < LANES; i++)
                square[i] = i < left ? *part_in_line(l, first + i) : splat(0);
            transpose_square(square, LANES);
            UNROLLED
            for (int slot = 0; slot < LANES; slot++) {
                if (slot < count)
                    store_first((real *)(l.entries + slot * stride) + first, left, square[slot]);
            }
        }
    } else {
        for (int64_t i = 0; i < l.length * PARTS; i++) {
            for (int slot = 0; slot < count; slot++)
                l.entries[slot * stride + i / PARTS * l.entry_step].part[i % PARTS] = (*part_in_line(l, i))[slot];
        }
    }
}

typedef void line_mover(line l, int64_t stride, int64_t count);

/* Covers the matrices with the longest lines that run forwards through memory. */
static void move_lines(line_mover *move, grid g, group matrices)
{
    matrix a = matrices.first;
    if (lies_along_rows(a)) {
        a = flipped(a);
        g = flipped_grid(g);
    }
    if (a.down < 0) {
        a = upside_down(a);
        g = upside_down_grid(g);
    }
    bool adjoining = a.across == a.rows * a.down && g.across == g.rows * g.down;
    int64_t length = adjoining ? a.rows * a.cols : a.rows;
    for (int64_t j = 0; j < (adjoining ? 1 : a.cols); j++)
        move((line){at(a, 0, j), cell(g, 0, j), length, length == 1 ? 1 : a.down, g.down}, matrices.stride,
             matrices.count);
}

static void load_grid(grid g, group from)
{
    move_lines(load_line, g, from);
    for (int64_t j = 0; PARTS == 2 && from.first.conjugated && j < g.cols; j++) {
        for (int64_t i = 0; i < g.rows; i++)
            cell(g, i, j)->part[PARTS - 1] *= -1;
    }
}

INLINE void store_grid(group to, grid g)
{
    move_lines(store_line, g, to);
}
