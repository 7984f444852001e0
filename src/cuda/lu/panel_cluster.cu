// The sizes of the register panel, and its instances for one block or a cluster.
#include "cuda/lu/panel_registers.cuh"

using namespace register_panel;

extern "C" int max_panel_width(int type, int rows_per_thread)
{
    return for_type(type, [&](auto zero) { return width_for<decltype(zero)>(rows_per_thread); });
}

extern "C" size_t panel_shared_bytes(int type, panel_shape shape)
{
    return for_type(type, [&](auto zero) {
        using T = decltype(zero);
        const size_t staged = sizeof(T) * shape.width * STAGED_PITCH * (shape.threads / WARP * shape.rows_per_thread);
        return for_rows<T>(shape.rows_per_thread, SIZE_MAX, [&](auto rows) {
            return staged + (shape.in_grid ? sizeof(typename GridExchange<T, width_for<T>(rows)>::SharedStorage)
                                           : sizeof(typename ClusterExchange<T, width_for<T>(rows)>::SharedStorage));
        });
    });
}

extern "C" cudaError_t launch_cluster_panel(const launch_target *target, panel_shape shape,
                                            const panel_request *request)
{
    return launch_with<ClusterExchange>(target, shape, *request);
}
