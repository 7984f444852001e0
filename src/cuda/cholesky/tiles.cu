// The launcher of tiles.cuh.
#include "cuda/cholesky/launchers.h"
#include "cuda/cholesky/tiles.cuh"

namespace cholesky {
namespace {

// Members that go side by side fill each other's waits, but share L2. So there are just enough for this many tiles of
// one column on each multiprocessor.
constexpr int TILES_ON_EACH = 6;

template <class T> TileOrder order_for(const launch_target *target, view l)
{
    const int64_t down = divide_up(l.rows, TILE_SIDE<T>), across = divide_up(l.cols, TILE_SIDE<T>);
    const int64_t groups = larger(1, l.count * down / (TILES_ON_EACH * target->multiprocessors));
    return {int(down), int(across), int(across * down - across * (across - 1) / 2), unsigned(l.count),
            unsigned(divide_up(l.count, groups))};
}

template <class T, bool BY_ROWS> cudaError_t launch_as(const launch_target *target, view l, view a, void *counters)
{
    using Own = Tile<T, BY_ROWS>;
    const TileOrder order = order_for<T>(target, l);
    return launch<factor_tiles<T, BY_ROWS>>(
        target, {order.tiles * l.count, Own::THREADS, sizeof(typename Own::SharedStorage)}, Factor<T, BY_ROWS>(l),
        Matrix<T>(a), order, static_cast<uint64_t *>(counters));
}

} // namespace
} // namespace cholesky

extern "C" size_t cholesky_counter_bytes(view l)
{
    using namespace cholesky;
    const int64_t down = for_type(l.type, [&](auto zero) { return divide_up(l.rows, TILE_SIDE<decltype(zero)>); });
    return down > 1 ? size_t(1 + down * l.count) * COUNTER_STEP * sizeof(uint64_t) : 0;
}

extern "C" cudaError_t launch_cholesky_tiles(const launch_target *target, view l, view a, void *counters)
{
    return for_type(l.type, [&](auto zero) {
        using T = decltype(zero);
        return (runs_along_rows(l) ? cholesky::launch_as<T, true> : cholesky::launch_as<T, false>)(target, l, a,
                                                                                                   counters);
    });
}
