#include "cuda/arch/rates.h"

#include <ctype.h>
#include <string.h>

/* Multiply-adds per clock on one multiprocessor, from NVIDIA's white papers, for the cards from a compute capability
 * on. The f16 ones have f32 sums. */
static const struct generation {
    int capability;
    int fp32, fp64_mma, half_mma, half_wgmma, int8_mma, int8_wgmma;
    int link_gigabytes; /* per second over PCIe, as large copies reach it */
} GENERATIONS[] = {
    {75, 64, 0, 512, 0, 1024, 0, 12},           /* Turing */
    {80, 64, 64, 1024, 0, 2048, 0, 24},         /* A100 */
    {86, 128, 0, 512, 0, 1024, 0, 24},          /* the other Ampere cards, and Ada */
    {90, 128, 128, 1280, 2048, 2560, 4096, 40}, /* Hopper */
    {100, 128, 64, 1024, 0, 2048, 0, 40},       /* B200 */
    {103, 128, 0, 1024, 0, 64, 0, 40},          /* B300 */
    {110, 128, 0, 512, 0, 1024, 0, 40},         /* the other Blackwell cards */
};

/* Cards whose units are slower than their generation's. The driver has no attribute for the tensor cores. */
static const struct throttled {
    const char *words; /* any of them in the card's name */
    double half_share, int8_share;
    int min_fp64_ratio;
} THROTTLED[] = {
    {"GTX MX450 MX550 T400 T500 T550 T600 T1000 T1200 T2000", 0, 0, 1},
    {"GeForce", 0.5, 1, 1},
    {"H800", 1, 1, 64},
    {"H20", 0.25, 0.25, 32},
};

enum { ISSUED_PER_CLOCK = 128, MAX_FAST_FP64_RATIO = 4, SPLIT_TERMS = 3 };

/* The shares of the peak that an H100 keeps up: of its clock under load, of its bus, and of its tensor cores. */
static const double CLOCK_SHARE = 0.888, BUS_SHARE = 0.805, MMA_SHARE = 0.7, WGMMA_SHARE = 0.766;

/* Whether `text` has one of the words, which spaces separate, as a whole word. */
static bool has_any_word(const char *text, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + (words[length] == ' '))
        for (const char *at = text; *at; at++)
            if ((at == text || !isalnum((unsigned char)at[-1])) && strncmp(at, words, length) == 0 &&
                !isalnum((unsigned char)at[length]))
                return true;
    return false;
}

static struct throttled throttling_of(const gpu_card *card)
{
    for (size_t i = 0; i < sizeof THROTTLED / sizeof *THROTTLED; i++)
        if (has_any_word(card->name, THROTTLED[i].words))
            return THROTTLED[i];
    return (struct throttled){"", 1, 1, 1};
}

static const struct generation *generation_of(int capability)
{
    size_t i = sizeof GENERATIONS / sizeof *GENERATIONS - 1;
    while (i > 0 && GENERATIONS[i].capability > capability)
        i--;
    return &GENERATIONS[i];
}

/* What mma.sync loses on an H100 is time spent on other things, so it weighs less where the tensor cores are slower. */
static double kept_up_by_mma(double peak, double hoppers)
{
    return peak / (1 + (1 / MMA_SHARE - 1) * peak / hoppers);
}

gpu_rates rates_of(const gpu_card *card)
{
    const struct generation *units = generation_of(card->capability), *hopper = generation_of(90);
    struct throttled throttled = throttling_of(card);
    /* Some drivers of integrated GPUs give 0 for a clock or the bus. */
    double clocks = CLOCK_SHARE * (card->megahertz > 0 ? card->megahertz : 1000);
    double memory = BUS_SHARE * 2 * card->memory_megahertz * card->bus_bits / 8, link = units->link_gigabytes * 1e3;
    double fp64_ratio = (double)larger(larger(card->fp64_ratio, throttled.min_fp64_ratio), 1);
    bool overlaps_launches = card->capability >= 90;
    return (gpu_rates){.issue = ISSUED_PER_CLOCK * clocks,
                       .fp32 = units->fp32 * clocks,
                       .fp64 = units->fp32 * clocks / fp64_ratio,
                       .fp64_mma = fp64_ratio <= MAX_FAST_FP64_RATIO ? units->fp64_mma * clocks : 0,
                       .split_by_mma = kept_up_by_mma(units->half_mma * throttled.half_share, hopper->half_mma) *
                                       clocks / SPLIT_TERMS,
                       .split_by_wgmma = WGMMA_SHARE * units->half_wgmma * throttled.half_share * clocks / SPLIT_TERMS,
                       .int8_mma = kept_up_by_mma(units->int8_mma * throttled.int8_share, hopper->int8_mma) * clocks,
                       .int8_wgmma = WGMMA_SHARE * units->int8_wgmma * clocks * throttled.int8_share,
                       .memory_bytes = memory > link ? memory : link,
                       .link_bytes = link,
                       .launch_time = overlaps_launches ? 2.2 : 3.5,
                       .split_start_time = overlaps_launches ? 9 : 12};
}
