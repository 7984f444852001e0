#include "cases.h"

#define NEARLY_SINGULAR "'1 1; 1 1.0000000000000002'"
#define MIXED_BATCH "'[[[2]], [[0]], [[4]], [[nan]]]'"

/* Well conditioned matrices whose LU factors grow exponentially under partial pivoting. The file `d` has 1 on the
 * diagonal, -1 below it and a full last column. The file `w` is Wright's boundary-value problem. */
#define DOUBLING                                                                                                       \
    "awk 'BEGIN { for (i = 0; i < 60; i++) { for (j = 0; j < 59; j++) printf \"%d \", (i == j) - (i > j); "            \
    "print 1 + i % 7 / 10 } }' >d; "
#define WRIGHT                                                                                                         \
    "awk 'BEGIN { for (i = 0; i < 128; i++) { for (j = 0; j < 128; j++) { x = i == j || j == i + 126; "                \
    "if (int(i / 2) == int(j / 2) + 1) x = -(exp(0.25) + (i - j == 2 ? 1 : -1) * exp(-0.35)) / 2; "                    \
    "printf \"%.9g \", x } print \"\" } }' >w; "
/* Makes the file `b`: a batch of the n x n identity and the matrix in the file. */
#define AFTER_IDENTITY(file)                                                                                           \
    "awk '{ gsub(/ +/, \",\"); rows = rows \"[\" $0 \"],\"; n++ } END { printf \"[[\"; for (i = 0; i < n; i++) { "     \
    "printf \"[\"; for (j = 0; j < n; j++) printf \"%d,\", i == j; printf \"],\" } print \"],[\" rows \"]]\" }' " file \
    " >b; "

const shell_case piped_cases[] = {
    /* Results */
    {"crout solve '4 2; 2 3' '8; 8'", 0, "1\n2\n", ""},
    {"crout inv '0 2; 4 0' --format csv", 0, "*0,0.25\n0.5,*0\n", ""},
    {"crout --device=cpu add '-1 2' -- '[[1/2, 1i]]'", 0, "-0.5+0j 2+1j\n", ""},
    {"echo '1 2; 3 4' | crout mul - '1; 1' -o -", 0, "3\n7\n", ""},
    {"crout add nan -inf", 0, "nan\n", ""},
    {"crout trsm --upper '1 2; 2 1' '8; 7'", 0, "-6\n7\n", "*isn't zero below*solve\n"},
    {"crout trsm --lower --unit '9 9; 2 9' '1; 5'", 0, "1\n3\n", ""},
    {"crout inv --lower '2 0; 4 1'", 0, "0.5 0\n-2 1\n", ""},
    {"crout lu '1 3; 2 4'", 0, "2 4\n0.5 1\n", "*note: rows were swapped*"},
    {"crout lu '0 3; 0 0'", 0, "0 3\n0 0\n", "*singular*no rows were swapped*"},
    {"crout lu '1 3; 2 4' -o f.npy --pivots p.csv && cat p.csv && crout solve f.npy '7; 10' --pivots p.csv", 0,
     "1\n1\n1\n2\n", ""},
    {"crout lu '[[[0, 1], [2, 0]], [[4, 0], [0, 1]]]' -o f.npy --pivots p.npy && crout solve f.npy '2; 2' --pivots "
     "p.npy",
     0, "1\n2\n\n0.5\n2\n", ""},
    {"crout rcond '4 0; 0 1'", 0, "0.25\n", ""},
    {"crout rcond '1 2; 2 4'", 0, "0\n", ""},

    /* Positive definite matrices */
    {"crout cholesky '4 2; 2 10'", 0, "2 0\n1 3\n", ""},
    {"crout cholesky --upper '4 2-4i; nan 14'", 0, "2+0j 1-2j\n0+0j 3+0j\n", ""},
    {"crout cholesky '4 2.0000000000000004; 2 10'", 0, "2 0\n1 3\n", ""},
    {"crout cholesky '4 2.001; 2 10'", 2, "", "*not symmetric*(1, 0)*--lower*"},
    {"crout det --spd '4 1i; 1i 10'", 2, "", "*Hermitian*conjugate*"},
    {"crout inv --spd '[[[1]], [[1+1i]]]'", 2, "", "*Hermitian*member 1*"},
    {"crout cholesky '4 nan; 2 10'", 1, "", "*NaN*"},
    {"crout cholesky '4 2; 2 1'", 1, "", "*not positive definite: pivot 1,*"},
    {"crout det --spd --force '1 2; 2 1'", 1, "", "*not positive definite*"},
    {"crout cholesky '[[[4]], [[-1]], [[9]]]'", 1, "2\n\nnan\n\n3\n", "*member 1 (pivot 0) is not positive definite*"},
    {"crout solve --spd --lower '4 99; 2 2' '8; 6' -v", 0, "1\n2\n", "*residual        0,*"},
    {"crout inv --spd '4 2; 2 2' && crout det --spd --upper '4 2; 0 10'", 0, "0.5 -0.5\n-0.5 1\n36\n", ""},
    {"crout solve --lower 1 1", 2, "", "*only with --spd*trsm*"},
    {"crout inv --spd --lower --unit 1", 2, "", "*--spd*--unit*"},

    /* Determinants */
    {"crout det '5 1 8; 1 3 2; 9 3 2'", 0, "-176\n", ""},
    {"crout det '1 2; 2 4' && crout det '1 2; 2 4' --log", 0, "0\n0 -inf\n", ""},
    {"crout det '1 2 3; 4 5 6; 7 8 9' && crout det '1 2 3; 4 5 6; 7 8 9' --log", 0, "0\n0 -inf\n", ""},
    {"crout det '1 2 3; 4 5 6; 7 8 9' --json", 0, "*\"singular\"*\"rcond\": ?.*{\"value\": \"0\", \"sign\": 0*", ""},
    {"crout det '94906267 94906266; 94906268 94906267' -o d.npy && crout convert d.npy", 0, "1\n", ""},
    {"crout det --spd --lower '94906266 0; 94906265 94906266'", 0, "189812531\n", ""},
    {"crout det --exact '[[[9007199254740993, 1], [9007199254740992, 1]], [[-1e18, 0], [0, 1e18]]]'", 0,
     "1\n-1000000000000000000000000000000000000\n", ""},
    {"crout det --exact '1e18 1; 1 1e18' --json", 0, "*\"value\": \"999999999999999999999999999999999999\"*", ""},
    {"crout det --exact -2 --log", 0, "-1 0.693147180559945\n", ""},
    {"crout det --exact 9007199254740993 -o d.npy && crout det --exact d.npy", 0, "9007199254740993\n", ""},
    {"crout det --exact '1e18 1; 1 1e18' -o d.npy", 1, "", "*36 digits*as text*"},
    {"crout det --exact '1 2; 3 4.5'", 2, "", "*row 2, column 2 is not a 64-bit integer*"},
    {"crout det --exact 1 --type f32", 2, "", "*can't be used with --type*"},
    {"crout det 1/3 && crout det 1/3 --type f32", 0, "0.333333333333333\n0.3333333\n", ""},
    {"crout det '1i 0; 0 2+1i' && crout det -2 --log", 0, "-1+2j\n-1 0.693147180559945\n", ""},
    {"diagonal() { echo '%%MatrixMarket matrix coordinate real general'; echo 40 40 40; seq 40 | sed \"s/.*/& & $1/\"; "
     "}\n"
     "diagonal 1.0715086071862673e301 | crout det - && diagonal 9.332636185032189e-302 | crout det -",
     0, "1.58426037257308e+12041\n6.31209375246727e-12042\n", ""},
    {"crout det '1e200 0; 0 1e200' -o d.txt && cat d.txt", 0, "1e+400\n", ""},
    {"crout det '1e200 0; 0 1e200' -o d.npy", 1, "", "*range of f64*--log*"},
    {"crout det '[[[2]], [[-3]]]' -o d.npy && crout convert d.npy", 0, "2\n-3\n", ""},

    /* Types and dimensions */
    {"crout convert 1 --type f32 -o f.npy && crout convert 1i --type c64 -o c.npy && crout add f.npy c.npy --json && "
     "crout add c.npy 1 --json",
     0, "*\"c64\"*\"c128\"*", ""},
    {"crout convert 1i --type f64", 2, "", "*imaginary*"},
    {"crout det '[[[2]], [[3]]]' -o v.npy && crout mul '1 1' v.npy --format npy | grep -ac '(1,)'", 0, "1\n", ""},
    {"crout random 2 3 --seed 5 >a && crout random 2 3 --seed 5 | cmp - a && ! crout random 2 3 | cmp -s - a && wc -w "
     "<a",
     0, "6\n", ""},
    {"crout random 1 --seed 1234567", 0, "-0.29984091595718*\n", ""},
    {"crout random 30 --integers 3 | tr ' ' '\\n' | sort -u", 0, "0\n1\n2\n", ""},
    {"crout random 1 2 --count 2 --integers 1", 0, "0 0\n\n0 0\n", ""},

    /* Verdicts */
    {"echo old >x; crout inv '1 2; 2 4' -o x; echo $? && cat x", 0, "1\nold\n", "crout: A is singular: pivot 1*"},
    {"crout inv '1 2; 2 4' --force", 1, "", "*singular*"},
    {"crout inv " NEARLY_SINGULAR, 1, "", "*singular to working precision*--force*"},
    {"crout inv " NEARLY_SINGULAR " --force", 0, "45035996273704*", "*warning*singular to working precision*"},
    {"crout inv " NEARLY_SINGULAR " --no-check", 0, "?*", ""},
    {"crout det " NEARLY_SINGULAR, 0, "*e-1*", "*warning*singular to working precision*"},
    {"crout det nan", 1, "", "*NaN*"},
    {"crout inv " MIXED_BATCH, 1, "0.5\n\nnan\n\n0.25\n\nnan\n", "*member 1 is singular; member 3 is not finite*"},
    {"crout det " MIXED_BATCH, 1, "2\n0\n4\nnan\n", "*member 3 is not finite*"},

    /* QR and least squares */
    {"crout qr '3 1; 4 2' --q q.csv --type f32 && cat q.csv", 0, "-5 -2.2*\n0 0.[34]*\n-0.6*,-0.[78]*\n-0.8*,0.[56]*\n",
     ""},
    {"crout qr '0 0 0'", 0, "0 0 0\n", ""},
    {"crout qr '1 nan; 2 3' --q q.csv; ls", 0, "", "*NaN*"},
    {"crout qr 1 --q r.csv -o r.csv", 2, "", "*Q needs a file of its own*"},
    {"crout qr '[[[1]], [[2]]]' --q q.csv", 2, "", "*batch of 2*.npy*"},
    {"crout lstsq '2 0; 0 4; 0 0' '2; 8; 3' --verbose", 0, "1\n2\n", "*rank            2\nresidual        3,*"},
    {"crout lstsq '2 0 0' 8", 0, "4\n0\n0\n", ""},
    {"crout lstsq '2 0; 0 0' '2; 5' --json", 0, "*\"rank\": 1, \"residual_norm\": 5,*",
     "*warning: A has rank 1, not 2*"},
    {"crout lstsq '2 0; 0 0' '2; 5' --no-check", 1, "", "*rank deficient*without --no-check*"},
    {"crout lstsq '1 0; 0 0.001' '1; 1' --rcond 0.01", 0, "1\n0\n", "*rank 1*"},
    {"crout lstsq 1 1 --rcond tiny", 2, "", "*--rcond is 'tiny'*"},
    {"crout lstsq '1; 2' '1; 2; 3'", 2, "", "*must have 2 rows*"},
    {"crout lstsq '1; inf' '1; 2'", 1, "", "*NaN or Inf*"},
    {"crout solve '1; 2' '1; 2'", 2, "", "*must be square*crout lstsq*"},
    {"crout pinv '[[[2, 0]], [[0, 0]]]'", 0, "0.5\n0\n\n0\n0\n", "*member 1 has rank 0, not 1*"},
    {"crout transpose '1 2 3; 4 5 6'", 0, "1 4\n2 5\n3 6\n", ""},
    {"crout transpose --conjugate '1+2i 3-1i'", 0, "1-2j\n3+1j\n", ""},

    /* Pivot growth */
    {DOUBLING "crout inv d | crout mul - d | awk '{ s += $NR } END { printf \"%.9f\", s }'", 0, "60.000000000", ""},
    {DOUBLING "crout inv d --json --verbose", 0, "*\"by_qr\": true*\"growth\": false*", "*\ngrowth   *QR gave*"},
    {DOUBLING AFTER_IDENTITY("d") "crout inv b --json", 0, "*\"by_qr\": false*\"by_qr\": true*", ""},
    {WRIGHT "for t in f32 f64; do crout det w --type $t --log | cut -c1-6; done | uniq | wc -l", 0, "1\n", ""},
    {WRIGHT "crout rcond w --type f32", 1, "", "crout: pivot growth*--type f64*"},
    {WRIGHT "crout rcond w --type f32 --force", 0, "?*\n", "crout: warning: pivot growth*"},
    {WRIGHT AFTER_IDENTITY("w") "crout rcond b --type f32", 1, "1\nnan\n",
     "crout: member 1 is spoilt by pivot growth*"},
    {"crout inv 2 --json", 0, "*\"growth\": false*", ""},

    /* Reports */
    {"crout solve '4 2; 2 3' '8; 8' --verbose --device cpu --strict --portable --gpu-memory 1.5GiB", 0, "1\n2\n",
     "device *cpu*time *reading*computing*GFLOP/s*condition*residual*backward error*digits are right*"},
    {"crout solve '4 2; 2 3' '8; 8' --json", 0,
     "{\"status\": \"ok\", *\"verdict\": \"ok\"*\"result\": \\[\\[1], \\[2]]}\n", ""},
    {"crout det -2 --json", 0, "*{\"value\": \"-2\", \"sign\": -1, \"log\": 0.693*", ""},
    {"crout inv 'a\"b' --json", 2, "{\"status\": \"bad file\", \"exit_code\": 2, \"message\": \"a\\\\\"b: no such*",
     "?*"},
    {"crout info && crout info --json", 0, "crout [0-9]*\ncpu: *\ncuda*\"devices\": \\[{\"device\": \"cpu\"*", ""},
    {"crout bench --device cpu", 0,
     "```\ncrout *```\n\n| Work |*| Product | f32 |*| LU | f64 |*| Batch of solves | f64 | 16 (* | right |\n", ""},
    {"crout det 2 --profile sm86", 2, "", "*--profile is 'sm86', but must be sm75, sm80*"},
    {"crout det 2 --profile sm75 --device cpu", 0, "2\n", ""},
    {"CUDA_VISIBLE_DEVICES=-1 crout det 2 --profile sm89", 3, "", "*no GPU 0*"},
    {"printf 'x,y\\n1,2\\n' >a.csv; crout convert a.csv", 0, "1 2\n", "crout: a.csv: skipped the heading*"},

    /* Usage */
    {"crout", 2, "", "*Usage*"},
    {"crout --help", 0, "*Usage*Examples*crout solve '*--skip-rows*", ""},
    {"crout help det", 0, "Usage: crout det*--log*", ""},
    {"crout --version", 0, "crout [0-9].*\n", ""},
    {"crout slove 1 1", 2, "", "*did you mean 'solve'*"},
    {"crout inverse 1", 2, "", "*did you mean 'inv'*"},
    {"crout inv 1 --verbos", 2, "", "*did you mean '--verbose'*"},
    {"crout inv 1 --log", 2, "", "*inv doesn't take --log*"},
    {"crout inv 1 -o", 2, "", "*needs a value*"},
    {"crout inv 1 2", 2, "", "*too many*"},
    {"crout trsm 1 1", 2, "", "*--upper or --lower*"},
    {"crout inv 1 --type f16", 2, "", "*f32, f64, c64 or c128*"},
    {"crout inv 1 --gpu-memory lots", 2, "", "*512M*"},
    {"crout add - - </dev/null", 2, "", "*only once*"},
    {"crout inv absent.csv", 2, "", "crout: absent.csv: no such file\n"},
    {"crout random 9000000000", 2, "", "*limit*"},
    {"for word in $(for command in '' trsm lu det random; do crout help $command; done | grep -o -e '--[a-z][a-z-]*'); "
     "do\n"
     "  sed 's/\\\\-/-/g' \"$SOURCE/cli/crout.1\" | grep -q -e $word && grep -q -e $word "
     "\"$SOURCE/docs/command-line.md\" || echo $word\n"
     "done",
     0, "", ""},

    /* Shapes */
    {"crout mul '1 2' '1 2'", 2, "", "*B is 1 x 2, but must have 2 rows*as a column*"},
    {"crout add '[[[1]], [[2]]]' '[[[1]], [[2]], [[3]]]'", 2, "", "*batch of 2*3*"},
    {"printf '7 8\\n2 0\\n0 4\\n' >a; crout det a", 2, "", "*A (a) is 3 x 2, but must be square*--skip-rows 1\n"},
    {"printf '7 8\\n2 0\\n0 4\\n' >a; crout det a --skip-rows 1", 0, "8\n", ""},
    {"printf '1.5 8\\n2 0\\n0 4\\n' >a; crout det a", 2, "", "*must be square\n"},
    {"crout det absent.npz:a", 2, "", "crout: absent.npz:a: No such file*"},
    {"echo 2 >a; printf '2024\\n6\\n' >b; crout solve a b || crout solve a b --skip-rows 0,1", 0, "3\n",
     "*--skip-rows 0,1\n"},

    /* Destinations */
    {"crout inv 2 --device cuda:999", 3, "", "crout: ?*"},
    {"crout inv 2 -o absent/x", 3, "", "*can't write absent/x*"},
    {"crout inv '[[[1]], [[2]]]' -o x.csv", 2, "", "*only be saved as .npy*"},
    {"crout inv 2 >/dev/full || crout det 2 >/dev/full || crout inv 2 -o /dev/full", 3, "", "*space*space*space*"},
    {"echo old >x; (ulimit -f 1; crout random 99 -o x); echo $? && cat x && ls -A", 0, "3\nold\nx\n",
     "*can't write x*"},
    {"echo 2 >x.csv && crout inv x.csv -o x.csv && crout convert x.csv -o x.mtx.gz && gzip -dc x.mtx.gz", 0,
     "%%MatrixMarket*\n0.5\n", ""},
    {"mkfifo p; crout random 999 -o p & exec 3<p; head -c 1 <&3 >/dev/null; kill $!; wait $!", 143, "", "*"},
};

const shell_case terminal_cases[] = {
    {"crout convert '1.5 -20; 100 1/3'", 0, "    1.5  -20\n  100      0.3333333\n", ""},
    {"crout random 100 --integers 1", 0, "    0    0    0    0  ...    0    0    0\n*100 x 100 f64, abridged*", ""},
    {"crout convert 1 --format npy", 2, "", "*binary*"},
    {"(echo 1; sleep 3; echo 2) | crout convert -", 0, "  1\n  2\n", "\rreading*\r\033\\[K"},
};

const size_t piped_case_count = sizeof piped_cases / sizeof *piped_cases;
const size_t terminal_case_count = sizeof terminal_cases / sizeof *terminal_cases;
