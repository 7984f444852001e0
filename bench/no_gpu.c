/* Stands in for the GPU's side in a build without CUDA, where only the cpu- cases run. */
#include "gpu.h"
#include "side.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static _Noreturn void refuse(void)
{
    give_up("this build has no CUDA");
}

/* NOLINTBEGIN(misc-unused-parameters) */
/* clang-format off */
bool gpu_present(void) { return false; }
void gpu_describe(void) { refuse(); }
void *gpu_stream(void) { refuse(); }
void *gpu_allocate(size_t bytes) { refuse(); }
void gpu_free(void *memory) { refuse(); }
void gpu_copy(void *to, const void *from, size_t bytes) { refuse(); }
void gpu_wait(void) { refuse(); }
void gpu_start_timer(void) { refuse(); }
double gpu_milliseconds(void) { refuse(); }
void gpu_fill(crout_view packed, pattern kind, uint64_t seed) { refuse(); }
void gpu_multiply_wide(wide *sums, crout_view a, part taken, const wide *x, int slices) { refuse(); }
void describe_vendor(void) { refuse(); }
int vendor_sides(const bench_case *c, side *sides) { refuse(); }
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */
