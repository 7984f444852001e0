/* The library leaves the CUDA runtime's state as it found it. */
#include "support/harness.h"

#include <cuda_runtime_api.h>

static void back_to_first_device(void *unused)
{
    (void)unused;
    cudaSetDevice(0);
}

/* With one GPU this shows little, so the emulator is run with two. */
TEST(is_left_as_found, ON_CUDA | ON_CUDA_HOST)
{
    FOR_EACH_TRIAL (kind) {
        if (!begin_case(9, "%s", trial_names[kind]))
            continue;
        trial t = placed_trial(kind, draw_type(), 9, 2, 1, ANY_DENSE);
        int chosen = crout_gpu_count() - 1, current = -1;
        at_case_end(back_to_first_device, NULL);
        EXPECT(cudaSetDevice(chosen) == cudaSuccess);
        (void)cudaGetLastError();
        view made;
        if (expect_ok(crout_allocate(0, CROUT_F32, 2, 2, 1, &made)))
            crout_free(made);
        expect_ok(run_trial(ctx, &t, NULL));
        EXPECT(cudaGetDevice(&current) == cudaSuccess && current == chosen);
        EXPECT(cudaGetLastError() == cudaSuccess);
        back_to_first_device(NULL);
        expect_trial_result(&t);
    }
}
