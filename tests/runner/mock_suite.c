/* Tests of each outcome, for check-runner to run the suite's runner on. */
#include "support/harness.h"

#include <signal.h>

TEST(passes, ON_CPU | ON_CUDA)
{
    if (begin_case(1, "good"))
        EXPECT(ctx != NULL);
}

TEST(begins_no_case, ON_CPU)
{
}

TEST(checks_nothing, ON_CPU)
{
    (void)begin_case(1, "idle");
}

TEST(crashes, ON_CPU)
{
    if (begin_case(1, "fatal"))
        raise(SIGSEGV);
}

TEST(fails, ON_CPU)
{
    if (begin_case(1, "bad"))
        EXPECT(ctx == NULL);
}

TEST(passes_without_cases, ON_CPU)
{
    EXPECT(ctx != NULL);
}
