// The instances of the register panel for a cooperative grid.
#include "cuda/lu/panel_registers.cuh"

extern "C" cudaError_t launch_grid_panel(const launch_target *target, panel_shape shape, const panel_request *request)
{
    return register_panel::launch_with<register_panel::GridExchange>(target, shape, *request);
}
