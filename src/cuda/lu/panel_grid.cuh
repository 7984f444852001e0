// The exchange of offers between the blocks of a cooperative grid, for GPUs without large clusters. It goes through a
// mailbox in L2, and is fast for three reasons:
//  - Each 4-byte word travels with a 4-byte tag, the column's number. Readers poll the data itself, so there is no flag
//    and no fence, and a column takes one trip.
//  - Blocks poll only the heads of the offers. The winner's row is fetched afterwards, and isn't needed until the next
//    offers are on their way.
//  - For that, a row is posted as it is, and catches up where it is read.
#pragma once

#include "cuda/lu/panel_offers.cuh"
#include "cuda/ptx/relaxed.cuh"

#include <cstring>

namespace register_panel {

template <class T, int WIDTH> class GridExchange {
    // A head is a slot with only the first entry of the row.
    using Head = Slot<T, Pack<T>::SIZE>;
    static constexpr int ENTRY_WORDS = sizeof(T) / 4, ROW_WORDS = WIDTH * ENTRY_WORDS;
    static constexpr int TAIL_WORDS = sizeof(Offer<T, WIDTH>) / 4 - ROW_WORDS + ENTRY_WORDS;
    static constexpr int HEAD_WORDS = ENTRY_WORDS + TAIL_WORDS;
    static constexpr int POLLS = (MAX_GRID_BLOCKS * HEAD_WORDS + MIN_GRID_THREADS - 1) / MIN_GRID_THREADS;
    // The last warp posts nothing, and is free to fetch the row.
    static_assert(ROW_WORDS + TAIL_WORDS <= MAIL_WORDS && MAIL_WORDS <= MIN_GRID_THREADS - WARP && WIDTH <= WARP);

  public:
    // Narrower instances have so many rows that they would spill, and a grid has blocks enough without them.
    static constexpr int MIN_WIDTH = 8;

    struct SharedStorage {
        Slot<T, WIDTH> from_warps[PANEL_WARPS];
        Head from_blocks[MAX_GRID_BLOCKS];
        Pack<T> pivot_rows[2][WIDTH / Pack<T>::SIZE];
    };

    // `mailbox` is that of the whole batch, and holds no tag above `first_column`.
    __device__ GridExchange(SharedStorage &shared, PanelCoords at, uint64_t *mailbox, int first_column)
        : shared(shared), at(at), mailbox(mailbox + (blockIdx.x - at.rank) * MAIL_ROUNDS * MAIL_WORDS),
          first_column(first_column)
    {
        if (at.warp == 0) {
            shared.from_blocks[at.lane].offer.candidate = Candidate<T>::none();
            if (at.lane < PANEL_WARPS)
                shared.from_warps[at.lane].offer.candidate = Candidate<T>::none();
            if (at.lane < WIDTH)
                pivot_row(-1)[at.lane] = T{};
        }
        __syncthreads();
    }

    // Finds the pivot of column j, after which `live` columns are left, and has the rows catch up meanwhile.
    template <class Rows> __device__ Pivot<T> find_pivot(Rows &rows, int j, int live, const Pivot<T> &last)
    {
        rows.nominate(shared.from_warps[at.warp], j, live, at.lane);
        __syncthreads();
        if (at.warp < at.warps - 1)
            post_best(j, live);
        else if (j > 0 && at.lane <= live)
            finish_row(j - 1, last.slot);
        __syncthreads();
        rows.catch_up(pivot_row(j - 1), live);
        collect_heads(j);
        __syncthreads();

        const T above = pivot_row(j - 1)[1];
        const Pivot<T> pivot = read_best(shared.from_blocks, at.lane, [&](unsigned best) {
            Pivot<T> found = Pivot<T>::of(shared.from_blocks, best);
            multiplier = shared.from_blocks[best].multiplier[0].entries[0];
            found.next = multiply_add(-multiplier, above, found.next);
            return found;
        });
        if (at.warp == at.warps - 1 && at.lane < live) {
#pragma unroll
            for (int w = 0; w < ENTRY_WORDS; w++)
                fetched[w] = load_relaxed(mail(j, pivot.slot) + at.lane * ENTRY_WORDS + w);
        }
        return pivot;
    }

  private:
    SharedStorage &shared;
    const PanelCoords at;
    uint64_t *const mailbox;
    const int first_column;
    // The lane's entry of the last pivot row, on its way, and that row's multiplier.
    uint64_t fetched[ENTRY_WORDS] = {};
    T multiplier{};

    __device__ T *pivot_row(int j) const
    {
        return reinterpret_cast<T *>(shared.pivot_rows[j & 1]);
    }
    __device__ unsigned tag(int j) const
    {
        return first_column + j + 1;
    }

    // A block posts for column j + 3 only after all have posted for j + 2, by when they have read the row of j.
    __device__ uint64_t *mail(int j, unsigned block) const
    {
        return mailbox + (block * MAIL_ROUNDS + unsigned(j) % MAIL_ROUNDS) * MAIL_WORDS;
    }

    __device__ unsigned await_word(int j, const uint64_t *from, uint64_t bits) const
    {
        return unsigned(poll_relaxed(from, bits, [&](uint64_t got) { return unsigned(got >> 32) == tag(j); }));
    }

    __device__ void post_best(int j, int live) const
    {
        const int index = min(at.warp * WARP + at.lane, ROW_WORDS + TAIL_WORDS - 1);
        const unsigned word = read_best(shared.from_warps, at.lane, [&](unsigned best) {
            return reinterpret_cast<const unsigned *>(&shared.from_warps[best])[index];
        });
        if (index == at.warp * WARP + at.lane && (index >= ROW_WORDS || index < max(live, 1) * ENTRY_WORDS))
            store_relaxed(mail(j, at.rank) + index, uint64_t(tag(j)) << 32 | word);
    }

    __device__ void finish_row(int j, unsigned block) const
    {
        unsigned words[ENTRY_WORDS];
#pragma unroll
        for (int w = 0; w < ENTRY_WORDS; w++)
            words[w] = await_word(j, mail(j, block) + at.lane * ENTRY_WORDS + w, fetched[w]);
        T entry;
        memcpy(&entry, words, sizeof entry);
        pivot_row(j)[at.lane] = multiply_add(-multiplier, pivot_row(j - 1)[(at.lane + 1) % WIDTH], entry);
    }

    __device__ void collect_heads(int j) const
    {
        const auto each_word = [&](auto visit) {
#pragma unroll
            for (int poll = 0; poll < POLLS; poll++) {
                const unsigned index = (poll * at.warps + at.warp) * WARP + at.lane;
                const unsigned block = index / HEAD_WORDS, word = index % HEAD_WORDS;
                const bool in_tail = word >= ENTRY_WORDS;
                if (block >= unsigned(at.blocks))
                    break;
                visit(poll, mail(j, block) + word + (in_tail ? ROW_WORDS - ENTRY_WORDS : 0),
                      reinterpret_cast<unsigned *>(&shared.from_blocks[block])[word + (in_tail ? 4 - ENTRY_WORDS : 0)]);
            }
        };
        uint64_t first_try[POLLS];
        each_word([&](int poll, const uint64_t *from, unsigned &) { first_try[poll] = load_relaxed(from); });
        each_word([&](int poll, const uint64_t *from, unsigned &to) { to = await_word(j, from, first_try[poll]); });
    }
};

} // namespace register_panel
