// The instances of panel.cuh for one block or a cluster.
#include "cuda/qr/panel.cuh"

extern "C" cudaError_t launch_qr_cluster_panel(const launch_target *target, qr_panel_shape shape, view panel, view tau,
                                               block_reflector h, void *mailbox)
{
    return qr::launch_panel<qr::ClusterExchange>(target, shape, panel, tau, h, mailbox);
}
