/* The commands and the options. */
#include "session.h"

#define SIDE_OPTIONS (1U << OPTION_UPPER | 1U << OPTION_LOWER)
#define TRIANGLE_OPTIONS (SIDE_OPTIONS | 1U << OPTION_UNIT)
#define SPD_OPTIONS (SIDE_OPTIONS | 1U << OPTION_SPD)
#define RANDOM_OPTIONS (1U << OPTION_INTEGERS | 1U << OPTION_SEED | 1U << OPTION_MEMBERS)

const command commands[] = {
    {"solve", "A B [--spd] [--pivots FILE]", "X with A X = B", "crout solve '1 2; 2 1' '8 7; 7 8'", 2, 2,
     .options = SPD_OPTIONS | 1U << OPTION_PIVOTS, .run = run_solve, .pivots = PIVOTS_READ},
    {"inv", "A [--spd] [--upper|--lower]", "the inverse of A, or of one triangle", "crout inv A.mtx -o inverse.npy", 1,
     1, .options = TRIANGLE_OPTIONS | SPD_OPTIONS, .run = run_inv},
    {"det", "A [--spd] [--log]", "the determinant, however large", "crout det '[[5, 1], [1, 3]]'", 1, 1,
     .options = SPD_OPTIONS | 1U << OPTION_LOG, .run = run_det, .if_singular = REACT_ACCEPT,
     .if_nearly_singular = REACT_WARN, .if_growth = REACT_WARN, .result_name = "determinant"},
    {"rcond", "A", "an estimate of 1 / condition number", "crout rcond A.csv", 1, 1, .run = run_rcond,
     .if_singular = REACT_ACCEPT, .if_nearly_singular = REACT_ACCEPT},
    {"lu", "A [--pivots FILE]", "L and U in one matrix, and the row swaps", "crout lu A.npy -o LU.npy --pivots P.npy",
     1, 1, .options = 1U << OPTION_PIVOTS, .run = run_lu, .pivots = PIVOTS_WRITTEN, .if_singular = REACT_NOTE,
     .if_nearly_singular = REACT_NOTE, .if_growth = REACT_NOTE},
    {"cholesky", "A [--upper|--lower]", "L with A = L L^H, for positive definite A", "crout cholesky '4 2; 2 10'", 1, 1,
     .options = SIDE_OPTIONS, .run = run_cholesky},
    {"trsm", "--upper|--lower [--unit] A B", "X with T X = B, for that triangle T of A",
     "crout trsm --upper '1 2; 0 1' '8; 7'", 2, 2, .options = TRIANGLE_OPTIONS, .run = run_trsm,
     .needs_triangle = true},
    {"mul", "A B", "the product A B", "crout inv A.csv | crout mul - B.csv", 2, 2, .run = run_mul},
    {"add", "A B", "the sum A + B", "crout add '1 2; 3 4' '1/3 0; 0 2-1i'", 2, 2, .run = run_add},
    {"convert", "A", "A itself, in another format or type", "crout convert A.mtx.gz --type f32 -o A.npy", 1, 1,
     .run = run_convert},
    {"random", "ROWS [COLS]", "entries uniform in (-1, 1)", "crout random 4096 --seed 7 -o A.npy", 1, 2,
     .options = RANDOM_OPTIONS, .run = run_random},
    {"info", "", "the version and the devices", "crout info", 0, 0, .run = run_info, .lists_devices = true},
    {"bench", "", "checked timings of this GPU beside the CPU", "crout bench -o timings.md", 0, 0, .run = run_bench,
     .lists_devices = true, .makes_table = true},
    {0}};

const option options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"--output", "-o", "FILE", "write there: .npy, .mtx, .csv, .tsv or text, or .gz"},
    [OPTION_FORMAT] = {"--format", NULL, "FORMAT", "npy, mtx, csv, tsv or text, whatever the extension"},
    [OPTION_TYPE] = {"--type", NULL, "TYPE", "f32, f64, c64 or c128; default: what holds all operands"},
    [OPTION_DEVICE] = {"--device", NULL, "DEVICE", "auto (the default), cpu, cuda or cuda:N"},
    [OPTION_VERBOSE] = {"--verbose", "-v", NULL, "show the device, times and accuracy on standard error"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print the report, and without -o the result, as JSON"},
    [OPTION_FORCE] = {"--force", NULL, NULL, "write a result despite near singularity or pivot growth"},
    [OPTION_NO_CHECK] = {"--no-check", NULL, NULL, "don't scale, estimate the condition or refine"},
    [OPTION_MIXED] = {"--mixed", NULL, NULL, "solve with f32 factors, refined to f64 accuracy"},
    [OPTION_STRICT] = {"--strict", NULL, NULL, "keep products to IEEE multiply-adds"},
    [OPTION_PORTABLE] = {"--portable", NULL, NULL, "use the kernels that run on every GPU"},
    [OPTION_PROFILE] = {"--profile", NULL, "NAME", "act as another card: sm75, sm80, sm89, sm100 or sm120"},
    [OPTION_GPU_MEMORY] = {"--gpu-memory", NULL, "SIZE", "hold at most this on the GPU, such as 512M or 8G"},
    [OPTION_SKIP_ROWS] = {"--skip-rows", NULL, "N[,N]", "skip lines at the top of text files (or of A, and of B)"},
    [OPTION_SKIP_COLS] = {"--skip-cols", NULL, "N[,N]", "skip cells at the start of their rows"},
    [OPTION_SEPARATOR] = {"--separator", NULL, "NAME", "comma, semicolon, tab, bar or space, if it is in doubt"},
    [OPTION_DECIMAL] = {"--decimal", NULL, "MARK", "point or comma, if it is in doubt"},
    [OPTION_HELP] = {"--help", "-h", NULL, "show this, or after a command its own help"},
    [OPTION_VERSION] = {"--version", NULL, NULL, "show the version"},
    [OPTION_UPPER] = {"--upper", NULL, NULL, "use only the upper triangle of A"},
    [OPTION_LOWER] = {"--lower", NULL, NULL, "use only the lower triangle of A"},
    [OPTION_UNIT] = {"--unit", NULL, NULL, "take the triangle's diagonal as ones"},
    [OPTION_SPD] = {"--spd", NULL, NULL, "A is symmetric positive definite: use Cholesky, not LU"},
    [OPTION_PIVOTS] = {"--pivots", NULL, "FILE", "row swaps from 0: lu writes them, solve takes A as LU"},
    [OPTION_LOG] = {"--log", NULL, NULL, "print the sign, and the natural log of the magnitude"},
    [OPTION_INTEGERS] = {"--integers", NULL, "N", "draw integers from 0 to N - 1"},
    [OPTION_SEED] = {"--seed", NULL, "N", "default 0"},
    [OPTION_MEMBERS] = {"--count", NULL, "N", "make a batch of N matrices"},
};
