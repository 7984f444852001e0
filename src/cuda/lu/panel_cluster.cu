// The sizes of the register panel, and its instances for one block or a cluster.
#include "cuda/lu/panel_registers.cuh"

using namespace register_panel;

extern "C" int max_panel_width(int type, int rows_per_thread)
{
    return for_type(type, [&](auto zero) { return width_for<decltype(zero)>(rows_per_thread); });
}

template <template <class, int> class Exchange> static size_t shared_bytes_with(int type, panel_shape shape)
{
    return for_type(type, [&](auto zero) {
        using T = decltype(zero);
        const size_t staged = sizeof(T) * shape.width * staged_pitch(shape.rows_per_thread) * (shape.threads / WARP);
        return for_rows<Exchange, T>(shape.rows_per_thread, SIZE_MAX, [&](auto rows) {
            return staged + sizeof(typename Exchange<T, width_for<T>(rows)>::SharedStorage);
        });
    });
}

extern "C" size_t panel_shared_bytes(int type, panel_shape shape)
{
    return (shape.in_grid ? shared_bytes_with<GridExchange> : shared_bytes_with<ClusterExchange>)(type, shape);
}

extern "C" cudaError_t launch_cluster_panel(const launch_target *target, panel_shape shape,
                                            const panel_request *request)
{
    return launch_with<ClusterExchange>(target, shape, *request);
}
