/* Takes the place of device.c in a build without CUDA, where the GPU's configurations are skipped. */
#include "support/case.h"
#include "support/device.h"

static const char no_cuda[] = "this build has no CUDA";

void *gpu_case_memory(size_t bytes)
{
    (void)bytes;
    abandon_case(no_cuda);
}

void gpu_write(void *to, const void *from, size_t bytes)
{
    (void)to, (void)from, (void)bytes;
    abandon_case(no_cuda);
}

void gpu_read(void *to, const void *from, size_t bytes)
{
    (void)to, (void)from, (void)bytes;
    abandon_case(no_cuda);
}

void gpu_pin_for_case(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
    abandon_case(no_cuda);
}

bool gpu_is_alive(void)
{
    return false;
}
