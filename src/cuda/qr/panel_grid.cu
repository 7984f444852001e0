// The instances of panel.cuh for a cooperative grid.
#include "cuda/qr/panel.cuh"

extern "C" cudaError_t launch_qr_grid_panel(const launch_target *target, qr_panel_shape shape, view panel, view tau,
                                            block_reflector h, void *mailbox)
{
    return qr::launch_panel<qr::GridExchange>(target, shape, panel, tau, h, mailbox);
}
