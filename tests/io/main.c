#include "samples.h"

int main(void)
{
    int failed = test_numbers() + test_tables() + test_brackets() + test_printed() + test_market() + test_npy() +
                 test_npz() + test_integers() + test_round_trips() + test_writing() + test_failures();
    return failed != 0;
}
