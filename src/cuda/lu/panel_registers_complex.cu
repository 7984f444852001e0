// The complex instances of the register panel.
#include "cuda/lu/panel_registers.cuh"

cudaError_t register_panel::launch_complex(const launch_target *target, panel_shape shape, view panel, view pivots,
                                           int64_t offset, view moves)
{
    const auto launcher = is_single(panel.type) ? launch_typed<Complex<float>> : launch_typed<Complex<double>>;
    return launcher(target, shape, panel, pivots, offset, moves);
}
