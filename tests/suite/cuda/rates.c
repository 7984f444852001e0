/* What follows from a card's data sheet. No GPU is needed. */
#include "cuda/gemm/plan.h"
#include "cuda/speeds.h"
#include "dispatch/cost_model.h"
#include "support/harness.h"

#include <stdio.h>

static gpu_card renamed(gpu_card card, const char *name)
{
    (void)snprintf(card.name, sizeof card.name, "%s", name);
    return card;
}

static gpu_card hopper(const char *name)
{
    return renamed((gpu_card){"", 90, 132, 1980, 81559, 2619, 5120, 2, {227 << 10, 228 << 10, 2048}, 16, true}, name);
}

static launch_target best_target(gpu_card card)
{
    return target_for(&card, architecture_of(card.capability));
}

static device_speeds speeds_for(gpu_card card, bool strict)
{
    launch_target target = best_target(card);
    return speeds_of(&target, (settings){.strict = strict});
}

static bool is_near(double got, double wanted)
{
    return fabs(got / wanted - 1) < 0.1;
}

TEST(an_h100_has_the_speeds_that_the_models_were_fitted_to, ON_CPU)
{
    if (!begin_case(1, "H100"))
        return;
    device_speeds own = speeds_for(hopper("NVIDIA H100 80GB HBM3"), false);
    own.products.in_double = speeds_for(hopper("NVIDIA H100 80GB HBM3"), true).products.in_double;
    FOR_EACH_TYPE (type) {
        EXPECT(is_near(rate_for(own.products, type), rate_for(H100_SPEEDS.products, type)));
        EXPECT(is_near(rate_for(own.plain, type), rate_for(H100_SPEEDS.plain, type)));
        EXPECT(own.max_fused_order[type] == H100_SPEEDS.max_fused_order[type]);
    }
    EXPECT(is_near(own.memory_bytes, H100_SPEEDS.memory_bytes) && own.latency == 1);
}

TEST(hopper_cards_with_slow_fp64_keep_off_it, ON_CPU)
{
    gpu_card by_ratio = hopper("NVIDIA H100");
    by_ratio.fp64_ratio = 64;
    const gpu_card slow[] = {by_ratio, hopper("NVIDIA H800 PCIe"), hopper("NVIDIA H20"), hopper("NVIDIA H20-3e")};
    FOR_EACH (c, slow)
        if (begin_case(1, "%s", slow[c].name)) {
            launch_target target = best_target(slow[c]);
            EXPECT(!prefers_fp64_mma(&target, CROUT_F32) && !prefers_fp64_mma(&target, CROUT_F64));
            EXPECT(large_product_method(&target, CROUT_F32, false) == METHOD_SPLIT);
            EXPECT(speeds_for(slow[c], true).products.in_double < 2e12);
        }
    if (begin_case(1, "H200"))
        EXPECT(speeds_for(hopper("NVIDIA H200"), true).products.in_double > 50e12);
}

TEST(a_slice_has_its_share, ON_CPU)
{
    if (!begin_case(1, "MIG"))
        return;
    gpu_card whole = hopper("NVIDIA H100"), slice = hopper("NVIDIA H100 80GB HBM3 MIG 1g.10gb");
    slice.multiprocessors = 16;
    slice.bus_bits = 640;
    EXPECT(is_near(speeds_for(slice, true).products.in_double, speeds_for(whole, true).products.in_double * 16 / 132));
    EXPECT(is_near(speeds_for(slice, true).memory_bytes, speeds_for(whole, true).memory_bytes / 8));
}

TEST(the_split_product_goes_where_it_pays, ON_CPU)
{
    const struct {
        int profile;
        const char *name;
        bool splits;
    } cards[] = {{75, "Tesla T4", true},
                 {75, "NVIDIA GeForce GTX 1660 SUPER", false},
                 {75, "Quadro T1000", false},
                 {89, "NVIDIA L40S", true},
                 {89, "NVIDIA GeForce RTX 4070", false},
                 {120, "NVIDIA RTX PRO 6000 Blackwell", true}};
    FOR_EACH (c, cards)
        if (begin_case(1, "%s", cards[c].name)) {
            launch_target target = best_target(renamed(*profile_card(cards[c].profile), cards[c].name));
            EXPECT((large_product_method(&target, CROUT_F32, false) == METHOD_SPLIT) == cards[c].splits);
        }
}

TEST(a_profile_holds_blocks_to_its_multiprocessor, ON_CPU)
{
    if (!begin_case(1, "residents"))
        return;
    launch_target target = best_target(hopper("NVIDIA H100"));
    EXPECT(held_shared_bytes(&target, 256, 0, 30 << 10) == 30 << 10);
    const int blocks[][3] = {{256, 0, 4}, {64, 30 << 10, 2}, {64, 64 << 10, 1}, {1024, 0, 1}}; /* and how many fit */
    target.limits = profile_card(CROUT_PROFILE_SM75)->limits;
    FOR_EACH (b, blocks) {
        size_t taken = held_shared_bytes(&target, blocks[b][0], 0, (size_t)blocks[b][1]) + 1024;
        EXPECT((228 << 10) / taken == (size_t)blocks[b][2]);
    }
}

TEST(a_slow_card_saves_less_time, ON_CPU)
{
    if (!begin_case(1, "a product of order 8192"))
        return;
    const operation product_like = {.cost = cost_like_product};
    job j = {.operation = &product_like, .count = 1, .operations = 0x1p40, .operand_count = 3};
    for (int i = 0; i < j.operand_count; i++)
        j.operands[i].view = shaped(CROUT_F64, 8192, 8192, 1, false);
    device_speeds t4 = speeds_for(*profile_card(CROUT_PROFILE_SM75), true);
    /* At its 0.25 TFLOP/s, a T4 takes 4.4 s at the least. */
    double lost = seconds_saved_on_gpu(&j, false, &H100_SPEEDS, 0) - seconds_saved_on_gpu(&j, false, &t4, 0);
    EXPECT(lost > 4.4 && lost < 7);
}
