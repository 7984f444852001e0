/* The info command. */
#include "session.h"

bool run_info(session *s)
{
    FILE *to = s->lines.stream;
    crout_device_info info;
    (void)fprintf(to, "crout %s\n", crout_version());
    if (crout_describe_device(CROUT_CPU, &info) == CROUT_OK)
        (void)fprintf(to, "cpu: %s, %d thread%s, %.1f GiB\n", info.name, info.processors,
                      info.processors == 1 ? "" : "s", (double)info.memory_bytes / 0x1p30);
    else
        (void)fprintf(to, "cpu: not usable: %s\n", crout_last_error());

    int gpus = crout_gpu_count();
    if (gpus == 0)
        (void)fprintf(to, "cuda: not usable: %s\n", crout_last_error());
    for (int gpu = 0; gpu < gpus; gpu++) {
        if (crout_describe_device(gpu, &info) == CROUT_OK)
            (void)fprintf(to, "cuda:%d: %s, compute capability %d.%d, %d multiprocessors, %.1f GiB, %s kernels\n", gpu,
                          info.name, info.capability_major, info.capability_minor, info.processors,
                          (double)info.memory_bytes / 0x1p30, info.tuned ? "tuned" : "portable");
        else
            (void)fprintf(to, "cuda:%d: not usable: %s\n", gpu, crout_last_error());
    }
    return write_lines(s);
}
