// The split product as the kernels that multiply its planes take it, and how much of its depth a tile needs.
#pragma once

#include "cuda/gemm/split_format.cuh"

// The steps that a tile takes, which are never none.
struct StepRange {
    int first, count;
    bool is_hopeless; // the guard would reject too much, so the tile is left undone
};

template <class T> struct SplitProblem : Problem<T> {
    Planes<T> planes_a, planes_b;
    undone_tiles undone;
    triangle_of_c triangle;
    bool is_folded;

    SplitProblem(const product &p, const split_space &space)
        : Problem<T>(p, {TILE_LINES<T>, TILE_LINES<T>}), planes_a(p.a, space, 0), planes_b(transposed(p.b), space, 1),
          undone(space.undone), triangle(p.triangle), is_folded(p.folded != NOT_FOLDED)
    {
    }

    // The steps in which both operands have entries other than zero, for this tile and that of row `other_down`.
    // Peaked lines seldom have their peaks in the same places, which leaves their sums to the tiny entries.
    __device__ StepRange steps_for(TilePlace place, unsigned other_down) const
    {
        constexpr int MIN_STEPS = 4; // with fewer, reading the summaries takes longer than it can save
        const StepRange whole{0, planes_a.steps, false};
        if (whole.count < MIN_STEPS)
            return whole;
        const unsigned a =
            planes_a.summary_of(place.member, place.down) | planes_a.summary_of(place.member, other_down);
        const unsigned b = planes_b.summary_of(place.member, place.across), common = a & b & ALL_STRETCHES;
        if ((a | b) & HAS_BAD_LINES)
            return whole;
        if (common == 0 || ((a & b & HAS_PEAKED_LINES) && !is_folded))
            return {0, 1, common != 0};
        const int first = planes_a.first_step_of(__ffs(common) - 1);
        return {first, planes_a.first_step_of(32 - __clz(common)) - first, false};
    }
};
