/* Left-looking between slabs of columns, so that each slab is copied only once each way. The factored columns before it
 * pass by in panels, whose uploads overlap with the updates. */
#include "streaming/slab_cholesky.h"

#include "algorithms/cholesky/cholesky.h"
#include "algorithms/product.h"
#include "streaming/slabs.h"

static void apply_earlier_columns(slab_pass *pass, view slab, view earlier)
{
    transfer_pipeline *transfers = pass->transfers;
    for (int64_t first = 0; first < earlier.cols && queue_ok(transfers->gpu); first += pass->panel_width) {
        view panel = begin_panel(pass, col_range(earlier, first, smaller(first + pass->panel_width, earlier.cols)));
        /* The kernel for whole small products would spread a NaN in a diagonal entry's unused imaginary part. */
        multiply_lower(transfers->gpu, slab, real_scalar(-1), panel, adjoint(row_range(panel, 0, slab.cols)),
                       real_scalar(1));
        end_panel(pass);
    }
}

void factor_definite_by_slabs(transfer_pipeline *transfers, view l, view a)
{
    queue *gpu = transfers->gpu;
    int mark = scratch_mark(gpu);
    slab_pass pass = start_slab_pass(transfers, shaped_like(l));
    for (int64_t first = 0; first < l.cols && queue_ok(gpu); first += pass.slab.cols) {
        int64_t rows = l.rows - first, cols = smaller(pass.slab.cols, l.cols - first);
        view slab = block(pass.slab, 0, 0, rows, cols);
        await_download(transfers, transfers->downloads);
        upload(transfers, slab, block(a, first, first, rows, cols), 0);
        begin_step(transfers);
        copy(gpu, slab, is_conjugated(a) ? conjugated(slab) : slab);
        end_step(transfers);

        apply_earlier_columns(&pass, slab, block(l, first, 0, rows, first));
        begin_step(transfers);
        factor_definite(gpu, slab, slab);
        end_step(transfers);
        download(transfers, block(l, first, first, rows, cols), slab);
    }
    close_transfers(transfers);
    scratch_release(gpu, mark);
}
