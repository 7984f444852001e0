/* crout: dense linear algebra on NVIDIA GPUs and on the CPU.
 *
 *     double a[] = {1, 2, 2, 1}, b[] = {8, 7, 7, 8}, x[4];
 *     if (crout_solve(NULL, crout_by_rows(a, 2, 2), crout_by_rows(b, 2, 2), crout_by_rows(x, 2, 2), NULL) != CROUT_OK)
 *         fprintf(stderr, "%s\n", crout_last_error());
 *
 * Operations take a context (or NULL), their inputs, their outputs and, where they can meet a bad matrix, an array
 * of reports (or NULL). Every `reserved` field must be zero. */
#ifndef CROUT_H
#define CROUT_H

#include <stddef.h>
#include <stdint.h>

#define CROUT_VERSION "0.1.0"

#if defined(__GNUC__)
#define CROUT_API __attribute__((visibility("default")))
#else
#define CROUT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ---- */

/* What a call returns. Values from 1 to 5 are also the verdicts in reports. */
typedef enum crout_status {
    CROUT_OK = 0,
    /* Verdicts on a matrix. The call ran, and the other members of its batch are good. */
    CROUT_SINGULAR = 1,        /* a pivot is exactly zero; a solution or inverse is NaN */
    CROUT_NEARLY_SINGULAR = 2, /* singular to working precision, or spoilt by growth; the result can't be trusted */
    CROUT_NOT_FINITE = 3,      /* NaN or Inf was met or produced */
    CROUT_NOT_POSITIVE_DEFINITE = 4, /* a pivot of Cholesky's isn't positive; the result is NaN */
    CROUT_RANK_DEFICIENT = 5, /* as a status: an unchecked least-squares matrix lacks full rank; the result is NaN */
    /* Failures. The outputs hold nothing of use. */
    CROUT_BAD_ARGUMENT = 16,
    CROUT_NO_DEVICE = 17, /* no such GPU, or no BLAS for the CPU */
    CROUT_NO_MEMORY = 18,
    CROUT_DEVICE_FAILED = 19,
    CROUT_BAD_FILE = 20,
    CROUT_CANNOT_WRITE = 21,
    CROUT_CANCELLED = 22
} crout_status;

/* A sentence on the last status other than CROUT_OK that this thread was given. */
CROUT_API const char *crout_last_error(void);
/* A few words for a status, such as "singular". */
CROUT_API const char *crout_status_name(crout_status status);
/* The CROUT_VERSION of the library that is loaded. */
CROUT_API const char *crout_version(void);

/* ---- Views ---- */

/* The type of a matrix's entries. A complex entry is its real part followed by its imaginary part. */
typedef enum crout_type {
    CROUT_F32 = 1,
    CROUT_F64 = 2,
    CROUT_C64 = 3,
    CROUT_C128 = 4,
    CROUT_I32 = 5, /* for pivots and exact determinants */
    CROUT_I64 = 6  /* for exact determinants */
} crout_type;

/* A device is a CUDA device number, from 0, or one of these. */
enum { CROUT_CPU = -1, CROUT_AUTO = -2 };

/* The flags of a view. */
enum {
    CROUT_VIEW_READ_ONLY = 1,
    CROUT_VIEW_CONJUGATED = 2,
    CROUT_VIEW_OUT_OF_RANGE = 4 /* a helper was asked for entries that its argument lacks; every call refuses it */
};

/* A matrix, or a batch of them, in memory that the view doesn't own.
 * Entry (i, j) of member m is data[i * row_stride + j * col_stride + m * batch_stride]. Strides count entries, and may
 * be negative. An input with a count of 1, or a batch stride of 0, is used for every member of a batch. */
typedef struct crout_view {
    void *data;
    int32_t type;   /* a crout_type */
    int32_t device; /* whose memory holds the data: CROUT_CPU or a GPU's number */
    uint64_t flags;
    int64_t rows, cols, count;
    int64_t row_stride, col_stride, batch_stride;
    int64_t reserved[3];
} crout_view;

/* A number of any entry type. For real matrices, `im` must be 0. */
typedef struct crout_scalar {
    double re, im;
} crout_scalar;

/* The bytes of one entry, or 0 for an unknown type. */
CROUT_API size_t crout_type_size(crout_type type);
/* The name of a type, such as "f64". */
CROUT_API const char *crout_type_name(crout_type type);
/* A scalar with no imaginary part. */
CROUT_API crout_scalar crout_real(double value);

/* GCC would otherwise take a const pointer to mean that the entries are read, and warn about an output not yet set. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__) && !defined(__CUDACC__)
#define CROUT_READS_NOTHING_ __attribute__((access(none, 1)))
#else
#define CROUT_READS_NOTHING_
#endif

/* One packed row-major matrix in host memory. crout_by_rows, below, works out `type` and `flags`. */
CROUT_API CROUT_READS_NOTHING_ crout_view crout_view_by_rows(const void *data, crout_type type, uint64_t flags,
                                                             int64_t rows, int64_t cols);
/* One packed column-major matrix in host memory. crout_by_cols, below, works out `type` and `flags`. */
CROUT_API CROUT_READS_NOTHING_ crout_view crout_view_by_cols(const void *data, crout_type type, uint64_t flags,
                                                             int64_t rows, int64_t cols);

/* The rows x cols submatrix of each member that starts at (row, col), counted from 0. Like the helpers that follow,
 * it copies nothing. */
CROUT_API crout_view crout_block(crout_view a, int64_t row, int64_t col, int64_t rows, int64_t cols);
/* The transpose of each member. */
CROUT_API crout_view crout_transposed(crout_view a);
/* The complex conjugate of each member, for use as an input. */
CROUT_API crout_view crout_conjugated(crout_view a);
/* The conjugate transpose of each member, for use as an input. */
CROUT_API crout_view crout_adjoint(crout_view a);
/* The same entries, which no call will accept as an output. */
CROUT_API crout_view crout_read_only(crout_view a);
/* `count` matrices like `first`, a batch stride apart. For a packed view, each is right after the one before. */
CROUT_API crout_view crout_batch(crout_view first, int64_t count);
/* `count` members of a batch, from number `first` on. */
CROUT_API crout_view crout_members(crout_view batch, int64_t first, int64_t count);
/* The same pointer and shape with other strides, as for a leading dimension. */
CROUT_API crout_view crout_with_strides(crout_view a, int64_t row_stride, int64_t col_stride, int64_t batch_stride);
/* Says that the pointer is into that device's memory. Nothing is copied. */
CROUT_API crout_view crout_on_device(crout_view a, int device);

/* ---- Devices and contexts ---- */

/* What crout_describe_device finds out. */
typedef struct crout_device_info {
    char name[256]; /* for CROUT_CPU, a description of the BLAS in use */
    int64_t memory_bytes;
    int32_t capability_major, capability_minor;
    int32_t processors; /* multiprocessors, or threads on the CPU */
    int32_t tuned;      /* 1 if it gets the kernels for its own architecture, 0 if an older one's */
    int64_t reserved[8];
} crout_device_info;

/* One more than the number of the last GPU that crout can run on. Numbers are CUDA's, so an older card may lie below
 * that, and then gives CROUT_NO_DEVICE. When the count is 0, crout_last_error says why. */
CROUT_API int crout_gpu_count(void);
/* The GPU that CROUT_AUTO would use on this thread: the current CUDA device if crout can run on it, or else the first
 * on which it can. Without any it is 0, so that a call which asks for that GPU says why there is none. */
CROUT_API int crout_default_gpu(void);
/* Describes a GPU, or CROUT_CPU. This starts CUDA on that GPU. */
CROUT_API crout_status crout_describe_device(int device, crout_device_info *info);

/* A context holds settings, streams and reusable scratch memory, and serves one thread at a time.
 * Wherever a context is asked for, NULL means the calling thread's default one. */
typedef struct crout_context crout_context;

/* Makes a context that works on host data on `device`: a GPU's number, CROUT_CPU or CROUT_AUTO. */
CROUT_API crout_status crout_context_create(int device, crout_context **context);
/* Frees a context and its scratch memory. NULL is allowed. Graphs that it has captured stay valid. */
CROUT_API void crout_context_free(crout_context *context);

/* What crout_set can change. */
typedef enum crout_setting {
    CROUT_SETTING_DEVICE = 1,   /* where host data is worked on; default CROUT_AUTO */
    CROUT_SETTING_STRICT = 2,   /* 1: products keep to IEEE multiply-adds; default 0 */
    CROUT_SETTING_CHECK = 3,    /* scale, estimate the condition, refine. 0, 1, or the default -1: on host data only */
    CROUT_SETTING_MIXED = 4,    /* 1: f64 and c128 solves try single-precision factors first; default 0 */
    CROUT_SETTING_PORTABLE = 5, /* 1: use the kernels that run on every GPU; default 0 */
    CROUT_SETTING_GPU_MEMORY = 6, /* the most bytes that the context, or a graph, may hold on a GPU; 0 is no limit */
    CROUT_SETTING_PROFILE = 7     /* a crout_profile; default CROUT_PROFILE_NONE */
} crout_setting;

/* A profile holds a GPU to another card's instructions, limits and plans, so that it can stand in for that card. A GPU
 * that can't do so gives CROUT_NO_DEVICE when it is used. */
typedef enum crout_profile {
    CROUT_PROFILE_NONE = 0,
    CROUT_PROFILE_SM75 = 75,   /* Turing: the T4 */
    CROUT_PROFILE_SM80 = 80,   /* Ampere: the A100 */
    CROUT_PROFILE_SM89 = 89,   /* Ada: the RTX 4090 */
    CROUT_PROFILE_SM100 = 100, /* Blackwell: the B200 */
    CROUT_PROFILE_SM120 = 120  /* Blackwell: the RTX 5090 */
} crout_profile;

/* Changes a setting for the context's later calls. */
CROUT_API crout_status crout_set(crout_context *context, crout_setting setting, int64_t value);
/* Reads a setting. */
CROUT_API crout_status crout_get(crout_context *context, crout_setting setting, int64_t *value);
/* `stream` is a cudaStream_t, or NULL for the default stream. It applies to its own GPU, or if it is a default one to
 * all, and is ordered after the context's earlier work there. */
CROUT_API crout_status crout_set_stream(crout_context *context, void *stream);

/* A device's speeds in large products, estimated from its data sheet. CROUT_AUTO and the plans go by these. */
typedef struct crout_rates {
    double f32_operations, f64_operations; /* real ones per second; complex types reach the same */
    double transfer_bytes;                 /* per second to or from host memory; infinite for the CPU */
    int64_t reserved[8];
} crout_rates;

/* Estimates the rates of a GPU, or of CROUT_CPU, under the context's settings. This takes none of the GPU's memory. */
CROUT_API crout_status crout_estimate_rates(crout_context *context, int device, crout_rates *rates);

/* The kernels that a GPU gets. The words are for people to read. */
typedef struct crout_kernel_info {
    char code[64];                   /* such as "machine code for sm_80" */
    char panels[64];                 /* where LU's panels are factored, such as "in a cooperative grid" */
    uint32_t f32_method, f64_method; /* the CROUT_METHOD_ flag of large products */
    int64_t reserved[32];
} crout_kernel_info;

/* Describes the kernels that a GPU gets under the context's settings. This starts CUDA on that GPU. */
CROUT_API crout_status crout_describe_kernels(crout_context *context, int device, crout_kernel_info *info);
/* A sentence for the user if the driver has to compile the kernels, or if the driver or the card is too old; else NULL.
 * It starts nothing, so it is NULL until some call has looked for a GPU. */
CROUT_API const char *crout_gpu_notice(void);

/* Called on the calling thread, about 20 times a second, during long work on host data or files. It returns nonzero to
 * cancel. */
typedef int (*crout_progress)(const char *doing, double fraction_done, void *user_data);
/* Gives the context a progress callback, or takes it away with NULL. It changes no result. */
CROUT_API crout_status crout_set_progress(crout_context *context, crout_progress callback, void *user_data);

/* Another library's pool of GPU memory. Both functions work in the order of `stream`, like cudaMallocAsync and
 * cudaFreeAsync. They run on the calling thread, with the GPU current, and must not call crout. */
typedef struct crout_allocator {
    void *(*allocate)(size_t bytes, int device, void *stream, void *user_data); /* aligned to 256 bytes, or NULL */
    void (*release)(void *memory, size_t bytes, int device, void *stream, void *user_data);
    void *user_data;
    int64_t reserved[5];
} crout_allocator;

/* Has each later call borrow its scratch memory on a GPU from the allocator, and give it back before it returns. The
 * struct is copied, and NULL takes it away. Kept factors and CUDA graphs outlive a call, so they don't use it. */
CROUT_API crout_status crout_set_allocator(crout_context *context, const crout_allocator *allocator);

/* Waits for the work on device data, and returns the first bad verdict since the last wait. */
CROUT_API crout_status crout_wait(crout_context *context);
/* Gives back scratch memory and pinned buffers, and the scratch memory of CUDA graphs that have been destroyed. */
CROUT_API crout_status crout_trim(crout_context *context);

/* What a context's last operation cost. */
typedef struct crout_statistics {
    int32_t device; /* where the last operation ran */
    int32_t reserved_word;
    double copy_seconds, compute_seconds; /* of the last operation, if it moved host data to a GPU; else 0 */
    double operations;                    /* its nominal count of real floating-point operations */
    int64_t scratch_bytes;                /* held now on that device, by the context and the graphs that it captured */
    int64_t peak_scratch_bytes;           /* the most held there since the last crout_trim */
    int64_t reserved[8];
} crout_statistics;

/* Reads a context's statistics. */
CROUT_API crout_status crout_get_statistics(crout_context *context, crout_statistics *statistics);

/* The ways in which a GPU multiplies matrices. */
enum {
    CROUT_METHOD_PLAIN = 1,      /* IEEE multiply-adds in the entries' own precision */
    CROUT_METHOD_FP64_CORES = 2, /* IEEE multiply-adds on the FP64 tensor cores */
    CROUT_METHOD_F16_CORES = 4,  /* single precision, emulated on the f16 tensor cores under a guard */
    CROUT_METHOD_INT8_CORES = 8  /* emulated on the int8 tensor cores under a guard */
};

/* The flags of all the methods that the products in a context's last operation took. It is 0 for the CPU. */
CROUT_API unsigned crout_last_methods(crout_context *context);
/* A few words for one of those flags, such as "int8 tensor cores". */
CROUT_API const char *crout_method_name(unsigned method);

/* ---- Memory ---- */

/* Makes `count` packed row-major matrices, not initialised, on a GPU or on CROUT_CPU. */
CROUT_API crout_status crout_allocate(int device, crout_type type, int64_t rows, int64_t cols, int64_t count,
                                      crout_view *made);
/* Allocates on the context's GPU, or under CROUT_AUTO on crout_default_gpu, and copies `from` there. */
CROUT_API crout_status crout_upload(crout_context *context, crout_view from, crout_view *made);
/* Copies between any two layouts, types and places, so it also downloads. It refuses to drop imaginary parts. */
CROUT_API crout_status crout_copy(crout_context *context, crout_view from, crout_view to);
/* Frees a view that the library made. */
CROUT_API void crout_free(crout_view made);

/* ---- Reports ---- */

/* The flags of a report. */
enum {
    CROUT_REPORT_SCALED = 1,    /* rows or columns were scaled */
    CROUT_REPORT_MIXED = 2,     /* single-precision factors gave the answer */
    CROUT_REPORT_FELL_BACK = 4, /* single-precision factors were tried and given up */
    CROUT_REPORT_GROWTH = 8,    /* pivot growth has spoilt the result, whose verdict is CROUT_NEARLY_SINGULAR */
    CROUT_REPORT_QR = 16 /* checked QR factors gave the answer: they were kept, or pivot growth had spoilt LU's */
};

/* The verdict on one member of a batch. An array of them lies in host memory or, beside device data, in that
 * device's. A figure that wasn't computed is NaN. */
typedef struct crout_report {
    int32_t verdict; /* CROUT_OK, or one of the verdicts among the statuses */
    uint32_t flags;
    int64_t pivot;         /* the first zero pivot (of a triangle, any one) or nonpositive one, from 0, or -1 */
    double rcond;          /* the estimated reciprocal 1-norm condition number, after any scaling */
    double backward_error; /* componentwise, of a solution's worst column */
    double forward_error;  /* the estimated relative error of a solution's worst column */
    int32_t refinement_steps;
    int32_t rank;         /* from least squares, or -1 if it wasn't found; 0 from other operations */
    double residual_norm; /* from least squares, the 2-norm of B - A X in its worst column; 0 from other operations */
    int32_t reserved[2];
} crout_report;

/* ---- Operations ----
 * All the matrices of a call have one type. An output may be the very same view as an input, except in a product. */

/* C = A + B. */
CROUT_API crout_status crout_add(crout_context *context, crout_view a, crout_view b, crout_view c);
/* C = alpha A + beta B. An operand whose factor is 0 is not read. */
CROUT_API crout_status crout_add_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_scalar beta,
                                        crout_view b, crout_view c);

/* C = A B. */
CROUT_API crout_status crout_mul(crout_context *context, crout_view a, crout_view b, crout_view c);
/* C = alpha A B + beta C, as BLAS's gemm. C is not read if beta is 0. */
CROUT_API crout_status crout_mul_scaled(crout_context *context, crout_scalar alpha, crout_view a, crout_view b,
                                        crout_scalar beta, crout_view c);

/* The flags of triangular solves, and of solves with factors. */
enum {
    CROUT_LOWER = 1, /* which triangle of the view, as it is passed; the other is never read */
    CROUT_UPPER = 2,
    CROUT_UNIT = 4,       /* the diagonal counts as ones, and is never read */
    CROUT_RIGHT = 8,      /* solve X T = B */
    CROUT_TRANSPOSE = 16, /* with factors of A, solve with its transpose, */
    CROUT_CONJUGATE = 32  /* its conjugate or, with both, its adjoint */
};

/* crout_mul_scaled for one triangle of a square C, as BLAS's gemmt, in about half the time. `flags` is CROUT_LOWER or
 * CROUT_UPPER. The diagonal belongs to the triangle, and the entries outside it keep their values. */
CROUT_API crout_status crout_mul_triangle(crout_context *context, unsigned flags, crout_scalar alpha, crout_view a,
                                          crout_view b, crout_scalar beta, crout_view c);

/* C = A A^H, exactly Hermitian, in about half the time of a product. */
CROUT_API crout_status crout_gram(crout_context *context, crout_view a, crout_view c);

/* X with T X = B. `flags`: CROUT_LOWER or CROUT_UPPER, perhaps with CROUT_UNIT and CROUT_RIGHT. */
CROUT_API crout_status crout_solve_triangular(crout_context *context, unsigned flags, crout_view t, crout_view b,
                                              crout_view x, crout_report *reports);
/* X with T X = alpha B, as BLAS's trsm. `flags` are those of crout_solve_triangular. */
CROUT_API crout_status crout_trsm(crout_context *context, unsigned flags, crout_scalar alpha, crout_view t,
                                  crout_view b, crout_view x, crout_report *reports);
/* The inverse of a triangle, with zeros in the other one. */
CROUT_API crout_status crout_inv_triangular(crout_context *context, unsigned flags, crout_view t, crout_view x,
                                            crout_report *reports);

/* P A = L U for any m x n, with L (unit diagonal left out) and U packed in `lu`. `pivots` is a row or column of
 * min(m, n) CROUT_I32: row i was swapped with row pivots[i], from 0. The factors are whole also when A is singular. */
CROUT_API crout_status crout_lu(crout_context *context, crout_view a, crout_view lu, crout_view pivots,
                                crout_report *reports);
/* X with A X = B, from what crout_lu made of A. `flags`: 0, CROUT_TRANSPOSE, CROUT_CONJUGATE or both. */
CROUT_API crout_status crout_lu_solve(crout_context *context, unsigned flags, crout_view lu, crout_view pivots,
                                      crout_view b, crout_view x, crout_report *reports);

/* X with A X = B, for a square A. */
CROUT_API crout_status crout_solve(crout_context *context, crout_view a, crout_view b, crout_view x,
                                   crout_report *reports);
/* The inverse of a square A. */
CROUT_API crout_status crout_inv(crout_context *context, crout_view a, crout_view x, crout_report *reports);

/* A determinant that can't overflow: mantissa * 2^exponent. The mantissa's larger part is in [0.5, 1), or the mantissa
 * is 0 or NaN and the exponent 0. */
typedef struct crout_determinant {
    crout_scalar mantissa;
    int64_t exponent;
} crout_determinant;

/* One determinant for each member, in host memory or, beside device data, in that device's. For determinants and
 * condition numbers a singular matrix is a result: its report says so, and the status is CROUT_OK. A result that
 * pivot growth has spoilt gives CROUT_NEARLY_SINGULAR. */
CROUT_API crout_status crout_det(crout_context *context, crout_view a, crout_determinant *determinants,
                                 crout_report *reports);
/* Each determinant as a number of A's type, which may overflow, into a view of 1 x 1 members. */
CROUT_API crout_status crout_det_plain(crout_context *context, crout_view a, crout_view value, crout_report *reports);
/* Each determinant as a sign in A's type and the natural logarithm of its magnitude in A's real type, into views of
 * 1 x 1 members. */
CROUT_API crout_status crout_det_log(crout_context *context, crout_view a, crout_view sign, crout_view log_magnitude,
                                     crout_report *reports);
/* crout_det_plain from what crout_lu made of A. */
CROUT_API crout_status crout_lu_det_plain(crout_context *context, crout_view lu, crout_view pivots, crout_view value,
                                          crout_report *reports);
/* crout_det_log in the same way. */
CROUT_API crout_status crout_lu_det_log(crout_context *context, crout_view lu, crout_view pivots, crout_view sign,
                                        crout_view log_magnitude, crout_report *reports);
/* The determinant as a number, which may overflow or underflow. */
CROUT_API crout_scalar crout_determinant_value(crout_determinant determinant);
/* The determinant over its magnitude, or 0. */
CROUT_API crout_scalar crout_determinant_sign(crout_determinant determinant);
/* The natural logarithm of the determinant's magnitude. */
CROUT_API double crout_determinant_log(crout_determinant determinant);

/* The largest column sum, the largest row sum, the root of the sum of squares, and the largest entry, all of moduli. */
typedef enum crout_norm_kind {
    CROUT_NORM_ONE = 1,
    CROUT_NORM_INFINITY = 2,
    CROUT_NORM_FROBENIUS = 3,
    CROUT_NORM_MAX = 4
} crout_norm_kind;

/* A norm of each member, into a view of 1 x 1 members of A's real type. */
CROUT_API crout_status crout_norm(crout_context *context, crout_norm_kind kind, crout_view a, crout_view norm);
/* An estimate of each member's reciprocal 1-norm condition number, without scaling, into a view like crout_norm's. */
CROUT_API crout_status crout_rcond(crout_context *context, crout_view a, crout_view rcond, crout_report *reports);

/* ---- Positive definite matrices ----
 * A is symmetric or, if complex, Hermitian. `flags` is CROUT_LOWER or CROUT_UPPER, and names the triangle that holds
 * it. The other triangle and the imaginary parts of the diagonal may hold anything. */

/* L with A = L L^H or, for CROUT_UPPER, U with A = U^H U. The factor's other triangle is set to zeros. Under a bad
 * verdict the whole factor is NaN. */
CROUT_API crout_status crout_cholesky(crout_context *context, unsigned flags, crout_view a, crout_view factor,
                                      crout_report *reports);
/* X with A X = B, from what crout_cholesky or LAPACK's potrf made of A. */
CROUT_API crout_status crout_cholesky_solve(crout_context *context, unsigned flags, crout_view factor, crout_view b,
                                            crout_view x, crout_report *reports);
/* The inverse of A from such a factor, in both triangles and exactly Hermitian. */
CROUT_API crout_status crout_cholesky_inv(crout_context *context, unsigned flags, crout_view factor, crout_view x,
                                          crout_report *reports);

/* crout_solve through Cholesky's factor. */
CROUT_API crout_status crout_solve_spd(crout_context *context, unsigned flags, crout_view a, crout_view b, crout_view x,
                                       crout_report *reports);
/* crout_inv through Cholesky's factor. X has both triangles, and is exactly Hermitian. */
CROUT_API crout_status crout_inv_spd(crout_context *context, unsigned flags, crout_view a, crout_view x,
                                     crout_report *reports);
/* crout_det through Cholesky's factor. A matrix that isn't positive definite gives NaN and that status. */
CROUT_API crout_status crout_det_spd(crout_context *context, unsigned flags, crout_view a,
                                     crout_determinant *determinants, crout_report *reports);
/* crout_det_plain in the same way. */
CROUT_API crout_status crout_det_plain_spd(crout_context *context, unsigned flags, crout_view a, crout_view value,
                                           crout_report *reports);
/* crout_det_log in the same way. */
CROUT_API crout_status crout_det_log_spd(crout_context *context, unsigned flags, crout_view a, crout_view sign,
                                         crout_view log_magnitude, crout_report *reports);

/* ---- QR and least squares ----
 * A is m x n, and k is the smaller of the two. */

/* A = Q R in LAPACK's packed form: R on and above the diagonal, and below it the Householder vectors whose reflectors
 * multiply to Q. `tau` is a row or a column for their k scalars. Only NaN and Inf give a bad verdict. */
CROUT_API crout_status crout_qr(crout_context *context, crout_view a, crout_view qr, crout_view tau,
                                crout_report *reports);
/* The first columns of Q, from what crout_qr or LAPACK's geqrf made: k of them for the thin Q, and m for the full. */
CROUT_API crout_status crout_qr_form(crout_context *context, crout_view qr, crout_view tau, crout_view q);
/* X = Q B with the full Q of such factors, or with CROUT_RIGHT X = B Q. CROUT_TRANSPOSE and CROUT_CONJUGATE turn Q. */
CROUT_API crout_status crout_qr_apply(crout_context *context, unsigned flags, crout_view qr, crout_view tau,
                                      crout_view b, crout_view x);
/* Q and R as plain matrices. R has from k to m rows, and Q has as many columns, or none if only R is wanted. */
CROUT_API crout_status crout_qr_explicit(crout_context *context, crout_view a, crout_view q, crout_view r,
                                         crout_report *reports);

/* For `rcond` below: rank is judged after scaling A's columns, with a limit of 16 to 100 machine epsilons. */
#define CROUT_DEFAULT_RCOND (-1.0)

/* The X of least norm among those that minimise the 2-norms of the columns of B - A X. A's rank counts the entries on
 * the diagonal of its pivoted R that exceed `rcond` times the first. Under checking, a short rank is a result: the
 * status is CROUT_OK, and the report has the verdict CROUT_RANK_DEFICIENT. Without checking, that is the status too. */
CROUT_API crout_status crout_lstsq(crout_context *context, double rcond, crout_view a, crout_view b, crout_view x,
                                   crout_report *reports);
/* The same, with those norms in a row of A's real type. */
CROUT_API crout_status crout_lstsq_residuals(crout_context *context, double rcond, crout_view a, crout_view b,
                                             crout_view x, crout_view norms, crout_report *reports);
/* The pseudo-inverse, which is crout_lstsq's X for B = I. */
CROUT_API crout_status crout_pinv(crout_context *context, double rcond, crout_view a, crout_view x,
                                  crout_report *reports);

/* ---- Exact determinants ---- */

/* An integer of any size: its sign times the sum of limbs[i] 2^(64 i). */
typedef struct crout_integer {
    int32_t sign; /* -1, 0 or 1 */
    int32_t reserved_word;
    int64_t limb_count; /* the last limb isn't 0, so the integer 0 has none */
    uint64_t *limbs;
    int64_t reserved[1];
} crout_integer;

/* The largest order that crout_det_exact takes. */
enum { CROUT_MAX_EXACT_ORDER = 16384 };

/* The exact determinant of each member, into an array in host memory. A is i32 or i64, or f32 or f64 with whole entries
 * that fit 64 bits. The call waits for its result, also on device data. After a failure there is nothing to free. */
CROUT_API crout_status crout_det_exact(crout_context *context, crout_view a, crout_integer *determinants);
/* Frees the limbs of `count` integers that the library made, and sets each to 0. */
CROUT_API void crout_integers_free(crout_integer *integers, int64_t count);
/* The bytes that are enough for an integer's decimal string, with its sign and its terminator. */
CROUT_API size_t crout_integer_text_size(crout_integer integer);
/* Writes an integer's decimal string into `size` bytes. */
CROUT_API crout_status crout_integer_text(crout_integer integer, char *text, size_t size);
/* An integer rounded to the nearest number of 53 bits, in the form that can't overflow. */
CROUT_API crout_determinant crout_integer_rounded(crout_integer integer);

/* ---- Kept factors ---- */

/* The factors of a square matrix or batch, on the device that made them. Using them never changes them. */
typedef struct crout_factors crout_factors;

/* Factors A. The handle is made under a bad verdict too, and is NULL after a failure. */
CROUT_API crout_status crout_factor(crout_context *context, crout_view a, crout_factors **factors,
                                    crout_report *reports);
/* The same from what crout_lu or LAPACK's getrf made, which is copied. Pivots count from 0. */
CROUT_API crout_status crout_factors_from_lu(crout_context *context, crout_view lu, crout_view pivots,
                                             crout_factors **factors, crout_report *reports);
/* crout_factor for a positive definite A, of which `flags` names the triangle to read. */
CROUT_API crout_status crout_factor_spd(crout_context *context, unsigned flags, crout_view a, crout_factors **factors,
                                        crout_report *reports);
/* The same from what crout_cholesky or LAPACK's potrf made, which is copied. */
CROUT_API crout_status crout_factors_from_cholesky(crout_context *context, unsigned flags, crout_view factor,
                                                   crout_factors **factors, crout_report *reports);
/* crout_factor by QR, which pivot growth can't spoil. A may also be tall, if it has full rank. Then a solve gives the
 * least-squares X, a transposed solve the X of least norm, and there is no inverse or determinant. */
CROUT_API crout_status crout_factor_qr(crout_context *context, crout_view a, crout_factors **factors,
                                       crout_report *reports);
/* Frees a handle. NULL is allowed. */
CROUT_API void crout_factors_free(crout_factors *factors);

/* The factorisations that can be kept. */
typedef enum crout_factorization { CROUT_BY_LU = 1, CROUT_BY_CHOLESKY = 2, CROUT_BY_QR = 3 } crout_factorization;

/* All that it takes to store kept factors, and to make them again. */
typedef struct crout_factors_parts {
    int32_t factorization; /* a crout_factorization */
    int32_t holds_matrix;  /* 1 for factors made under checking: `packed` is then A itself, which they keep */
    crout_view packed;     /* as from crout_lu, from crout_cholesky for CROUT_LOWER, or from crout_qr */
    crout_view scalars;    /* the pivots or tau that go with it; with Cholesky's factor or A, an empty view */
    int64_t reserved[8];
} crout_factors_parts;

/* Gives read-only views of a handle's memory, which crout_copy can fetch. */
CROUT_API crout_status crout_factors_get_parts(const crout_factors *factors, crout_factors_parts *parts);
/* Makes a handle with the same verdicts from such parts, which are copied. If they hold A, it is factored again. */
CROUT_API crout_status crout_factors_from_parts(crout_context *context, const crout_factors_parts *parts,
                                                crout_factors **factors, crout_report *reports);

/* X with A X = B, from the factors of A. `flags` are those of crout_lu_solve. */
CROUT_API crout_status crout_factors_solve(crout_context *context, unsigned flags, const crout_factors *factors,
                                           crout_view b, crout_view x, crout_report *reports);
/* The inverse of A, from its factors. */
CROUT_API crout_status crout_factors_inv(crout_context *context, const crout_factors *factors, crout_view x,
                                         crout_report *reports);
/* The determinants of A, from its factors, as crout_det gives them. */
CROUT_API crout_status crout_factors_det(crout_context *context, const crout_factors *factors,
                                         crout_determinant *determinants, crout_report *reports);

/* ---- Files ----
 * Options may be NULL, and a field that is 0 asks for its default. No locale changes what is read or written. */

/* The formats of matrix files. */
typedef enum crout_format {
    CROUT_FORMAT_TEXT = 1, /* a row a line, with spaces between entries */
    CROUT_FORMAT_CSV = 2,
    CROUT_FORMAT_TSV = 3,
    CROUT_FORMAT_MATRIX_MARKET = 4,
    CROUT_FORMAT_NPY = 5
} crout_format;

/* How to read a file. Messages name these fields as the command line does: --skip-rows, --skip-cols, --separator and
 * --decimal. */
typedef struct crout_read_options {
    /* A crout_type; by default the file's own, with text and integers as f64 or c128, and f16 as f32. CROUT_I64 keeps
     * every digit, and refuses an entry that isn't such an integer. */
    int32_t type;
    /* The rest is for delimited text alone. */
    char separator;    /* ',', ';', '\t', '|' or ' '; by default it is worked out */
    char decimal_mark; /* '.' or ','; likewise */
    char reserved_bytes[2];
    int64_t skip_rows, skip_cols; /* lines at the top, and cells at the start of each row */
    int64_t reserved[8];
} crout_read_options;

/* What a reader found out about its file. */
typedef struct crout_file_info {
    int32_t format;     /* a crout_format */
    int32_t dimensions; /* 1 for a vector, which is read as a column, 2 for a matrix, 3 for a batch */
    char notes[1024];   /* what was skipped or assumed, a line each; show them to the user */
    int64_t reserved[8];
} crout_file_info;

/* Reads a Matrix Market, .npy, .npz or text file, perhaps gzipped, into host memory in the file's own layout. Where no
 * file has the whole name, "FILE.npz:NAME" chooses one array of an archive. Free `made` with crout_free. `info` may be
 * NULL. */
CROUT_API crout_status crout_read(crout_context *context, const char *path, const crout_read_options *options,
                                  crout_view *made, crout_file_info *info);
/* The same from an open file descriptor, which stays open. `name` stands for it in messages. */
CROUT_API crout_status crout_read_descriptor(crout_context *context, int descriptor, const char *name,
                                             const crout_read_options *options, crout_view *made,
                                             crout_file_info *info);
/* The same from a literal such as "1 2; 3 4" or "[[1, 2], [3, 4]]", in which a comma always separates entries. */
CROUT_API crout_status crout_parse(crout_context *context, const char *literal, const crout_read_options *options,
                                   crout_view *made, crout_file_info *info);

/* The flags of crout_write_options. */
enum { CROUT_WRITE_GZIP = 1 };

/* How to write a file. */
typedef struct crout_write_options {
    int32_t format;     /* a crout_format; by default that of the name's extension */
    int32_t dimensions; /* of a .npy: 1 for a row or column, 2 or 3; by default 2, or 3 if the count isn't 1 */
    uint64_t flags;     /* CROUT_WRITE_GZIP, which a name that ends in .gz implies */
    int64_t reserved[8];
} crout_write_options;

/* Writes any view, with digits that read back exactly. An old file is replaced only once the new one is whole.
 * Only .npy holds a batch. */
CROUT_API crout_status crout_write(crout_context *context, const char *path, crout_view a,
                                   const crout_write_options *options);
/* The same to an open file descriptor, which stays open. Here text takes a batch too, with blank lines in between. */
CROUT_API crout_status crout_write_descriptor(crout_context *context, int descriptor, const char *name, crout_view a,
                                              const crout_write_options *options);
/* Replaces a file with these bytes, with the same care: for a report that goes with a matrix. */
CROUT_API crout_status crout_write_bytes(crout_context *context, const char *path, const void *bytes, size_t size);
/* The format of .npy, .mtx, .csv or .tsv, in any case and perhaps before .gz; otherwise CROUT_FORMAT_TEXT. */
CROUT_API crout_format crout_format_of_name(const char *name);

#ifdef __cplusplus
}
#endif

/* ---- Views from typed pointers ----
 * crout_by_rows(pointer, rows, cols) and crout_by_cols take the type, and constness, from the pointer. In C++ they
 * know the complex types of std, cuda::std and thrust, and CUDA's float2 and double2. */

#ifdef __cplusplus
extern "C++" {
#include <complex>

struct float2;
struct double2;

template <crout_type Type> struct crout_entry_of_type {
    static constexpr crout_type type = Type;
    static constexpr uint64_t flags = 0;
};
template <class Part, size_t Parts> struct crout_entry_of_parts;
template <> struct crout_entry_of_parts<float, 2> : crout_entry_of_type<CROUT_C64> {
};
template <> struct crout_entry_of_parts<double, 2> : crout_entry_of_type<CROUT_C128> {
};
/* The complex classes live in inline namespaces and can't be declared here, so they are known by their members. */
template <class T>
struct crout_entry : crout_entry_of_parts<typename T::value_type, sizeof(T) / sizeof(((const T *)0)->imag())> {
};
template <> struct crout_entry<float> : crout_entry_of_type<CROUT_F32> {
};
template <> struct crout_entry<double> : crout_entry_of_type<CROUT_F64> {
};
template <> struct crout_entry<float2> : crout_entry_of_type<CROUT_C64> {
};
template <> struct crout_entry<double2> : crout_entry_of_type<CROUT_C128> {
};
template <> struct crout_entry<int32_t> : crout_entry_of_type<CROUT_I32> {
};
template <> struct crout_entry<int64_t> : crout_entry_of_type<CROUT_I64> {
};
template <class T> struct crout_entry<const T> : crout_entry<T> {
    static constexpr uint64_t flags = CROUT_VIEW_READ_ONLY;
};

template <class T> inline crout_view crout_by_rows(T *data, int64_t rows, int64_t cols)
{
    return crout_view_by_rows(data, crout_entry<T>::type, crout_entry<T>::flags, rows, cols);
}

template <class T> inline crout_view crout_by_cols(T *data, int64_t rows, int64_t cols)
{
    return crout_view_by_cols(data, crout_entry<T>::type, crout_entry<T>::flags, rows, cols);
}
}
#else
/* clang-format off */
#define CROUT_TYPE_OF_(data) _Generic(*(data), \
    float: CROUT_F32, double: CROUT_F64, float _Complex: CROUT_C64, double _Complex: CROUT_C128, \
    int32_t: CROUT_I32, int64_t: CROUT_I64)
#define CROUT_FLAGS_OF_(data) _Generic((data), \
    float *: 0, double *: 0, float _Complex *: 0, double _Complex *: 0, int32_t *: 0, int64_t *: 0, \
    default: CROUT_VIEW_READ_ONLY)
/* clang-format on */
#define crout_by_rows(data, rows, cols)                                                                                \
    crout_view_by_rows(data, CROUT_TYPE_OF_(data), CROUT_FLAGS_OF_(data), rows, cols)
#define crout_by_cols(data, rows, cols)                                                                                \
    crout_view_by_cols(data, CROUT_TYPE_OF_(data), CROUT_FLAGS_OF_(data), rows, cols)
#endif

#endif
