/* The info command. */
#include "session.h"

static void describe_kernels(session *s, int gpu)
{
    FILE *to = s->lines.stream;
    crout_kernel_info kernels;
    crout_rates rates;
    if (crout_describe_kernels(s->context, gpu, &kernels) != CROUT_OK ||
        crout_estimate_rates(s->context, gpu, &rates) != CROUT_OK) {
        (void)fprintf(to, "  not usable with these options: %s\n", crout_last_error());
        return;
    }
    (void)fprintf(to, "  kernels: %s\n", kernels.code);
    (void)fprintf(to, "  large f32 products: %s, planned at %.3g TFLOP/s\n", crout_method_name(kernels.f32_method),
                  rates.f32_operations / 1e12);
    (void)fprintf(to, "  large f64 products: %s, planned at %.3g TFLOP/s\n", crout_method_name(kernels.f64_method),
                  rates.f64_operations / 1e12);
    (void)fprintf(to, "  LU's panels: %s\n", kernels.panels);
}

void describe_devices(session *s)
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
        if (crout_describe_device(gpu, &info) != CROUT_OK) {
            (void)fprintf(to, "cuda:%d: not usable: %s\n", gpu, crout_last_error());
            continue;
        }
        (void)fprintf(to, "cuda:%d: %s, compute capability %d.%d, %d multiprocessors, %.1f GiB, %s kernels\n", gpu,
                      info.name, info.capability_major, info.capability_minor, info.processors,
                      (double)info.memory_bytes / 0x1p30, info.tuned ? "tuned" : "portable");
        describe_kernels(s, gpu);
    }
}

bool run_info(session *s)
{
    describe_devices(s);
    return write_lines(s);
}
