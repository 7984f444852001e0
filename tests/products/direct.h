/* Products that go straight to the CUDA back end, so that a test can say which kernel runs. */
#ifndef CROUT_TESTS_PRODUCTS_DIRECT_H
#define CROUT_TESTS_PRODUCTS_DIRECT_H

#include "cuda/gemm/plan.h"
#include "support/harness.h"

typedef struct product_trial {
    wide_number alpha, beta;
    wide a, b, c;
    product placed;
} product_trial;

/* The queue of `ctx`, until the case ends. */
queue *case_queue(void);
/* Whether kernels with these needs can run. A test that then begins no case counts as skipped. */
bool gpu_has(unsigned needs);

/* C is random or, if beta is 0, NaN. */
product_trial place_product(wide_number alpha, wide a, wide b, wide_number beta, test_layout inputs,
                            test_layout output);
/* Uniform data, with factors and layouts drawn. */
product_trial random_product(int type, int64_t rows, int64_t cols, int64_t depth, int64_t count);
bool expect_product_result(const product_trial *t);
/* Runs the plan, and checks the result. */
bool expect_plan_works(queue *q, const product_trial *t, product_plan plan);

#endif
