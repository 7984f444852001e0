// The sizes of the register panel, and its real instances.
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
        const size_t staged = sizeof(T) * shape.width * (WARP + 1) * (shape.threads / WARP * shape.rows_per_thread);
        return for_rows<T>(shape.rows_per_thread, SIZE_MAX,
                           [&](auto rows) { return sizeof(Exchange<T, width_for<T>(rows)>) + staged; });
    });
}

extern "C" cudaError_t launch_register_panel(const launch_target *target, panel_shape shape, view panel, view pivots,
                                             int64_t offset, view moves)
{
    if (is_complex(panel.type))
        return launch_complex(target, shape, panel, pivots, offset, moves);
    const auto launcher = is_single(panel.type) ? launch_typed<float> : launch_typed<double>;
    return launcher(target, shape, panel, pivots, offset, moves);
}
