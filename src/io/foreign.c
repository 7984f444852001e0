/* Recognises formats that crout doesn't read, and says how to convert them. */
#include "io/formats.h"

#include <string.h>

typedef struct signature {
    const char *bytes, *advice;
} signature;

#define SAVE_AS_CSV "save the sheet as CSV (File > Save As, or libreoffice --headless --convert-to csv)"
#define SAVE_FROM_MATLAB                                                                                               \
    "save the matrix with writematrix(A, 'A.csv'), or in Octave save('-ascii', '-double', 'A.txt', 'A')"

static const signature signatures[] = {
    {"PK\x03\x04", "it is a spreadsheet (.xlsx or .ods) or a zip archive; unpack an archive, or " SAVE_AS_CSV},
    {"\xD0\xCF\x11\xE0", "it is an Excel spreadsheet; " SAVE_AS_CSV},
    {"MATLAB 5.0 MAT", "it is a MATLAB .mat file; " SAVE_FROM_MATLAB},
    {"MATLAB 7.3 MAT", "it is a MATLAB .mat file; " SAVE_FROM_MATLAB},
    {"Octave-1-", "it is a binary Octave file; " SAVE_FROM_MATLAB},
    {"\x89HDF", "it is an HDF5 file; load the data set with h5py, and save it with numpy.save"},
    {"PAR1\x15", "it is a Parquet file; load it with pandas, and save its .to_numpy() with numpy.save"},
    {"\x80\x02", "it is a Python pickle, which is never loaded; save the array with numpy.save"},
    {"\x80\x03", "it is a Python pickle, which is never loaded; save the array with numpy.save"},
    {"\x80\x04", "it is a Python pickle, which is never loaded; save the array with numpy.save"},
    {"\x80\x05", "it is a Python pickle, which is never loaded; save the array with numpy.save"},
    {"BZh9", "it is compressed with bzip2; unpack it with bunzip2"},
    {"\xFD\x37zXZ", "it is compressed with xz; unpack it with unxz"},
    {"\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it with unzstd"},
    {"\x1F\x8B", "it is gzipped twice; unpack it with gunzip"},
    {"ARMA_CUB_", "it is an Armadillo cube; save each slice as a matrix"},
    {"%PDF-", "it is a PDF document; copy the numbers into a text file"},
    {"{\\rtf", "it is rich text; save it as plain text"},
    {"<?xml", "it is XML; if it is a spreadsheet, " SAVE_AS_CSV},
    {"<!DOCTYPE", "it is a web page, perhaps from a download that failed"},
    {"version https://git-lfs", "it is a Git LFS pointer; fetch the file with git lfs pull"},
};

static const char *advice_on(const input *in)
{
    enum { TAR_MAGIC_OFFSET = 257 };
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        if (input_starts_with(in, signatures[i].bytes, strlen(signatures[i].bytes)))
            return signatures[i].advice;
    }
    if (in->head_size == HEAD_BYTES && memcmp(in->head + TAR_MAGIC_OFFSET, "ustar", 5) == 0)
        return "it is a tar archive; unpack it with tar xf, and name the matrix inside";
    /* Version 4 of MATLAB's format has no signature. */
    const char *extension = strrchr(in->job->name, '.');
    if (extension && spells(extension, ".mat") && !extension[4] && in->head_size > 4 && !in->head[2] && !in->head[3])
        return "it is a MATLAB .mat file; " SAVE_FROM_MATLAB;
    return NULL;
}

bool refuse_foreign_file(const input *in)
{
    const char *advice = advice_on(in);
    return advice && !bad_file(in->job, 0, "%s", advice);
}

/* Octave describes a variable in comments. Only for full matrices are the lines below the comments the rows. */
static bool is_other_octave_type(const char *line)
{
    if (!spells(line, "# type: "))
        return spells(line, "# ndims: ");
    static const char *const others[] = {"sparse", "diagonal", "permutation", "range", "cell", "struct", "string"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (memmem(line, strcspn(line, "\n"), others[i], strlen(others[i])))
            return true;
    }
    return false;
}

/* The third line begins with a type such as RUA, and the fourth with a Fortran format such as (16I5). */
static bool is_harwell_boeing(const text *t)
{
    text preview = preview_of(t);
    skip_line(&preview);
    skip_line(&preview);
    const char *type = preview.at;
    skip_line(&preview);
    return *after_blanks(preview.at) == '(' && strspn(type, "RCPIQrcpiq") > 0 && strspn(type + 1, "SUHZRsuhzr") > 0 &&
           (spells(type + 2, "a ") || spells(type + 2, "e ")) && is_digit(*after_blanks(type + 3));
}

bool refuse_foreign_text(const text *t)
{
    if (is_harwell_boeing(t))
        return !bad_file(
            t->job, 0,
            "it is a Harwell-Boeing or Rutherford-Boeing file; download its Matrix Market form, or convert it "
            "with scipy.io.mmwrite('A.mtx', scipy.io.hb_read('A.rua')) or R's Matrix::readHB and writeMM");
    for (text preview = preview_of(t); *preview.at == '#'; skip_line(&preview)) {
        if (is_other_octave_type(preview.at))
            return !bad_file(t->job, preview.line,
                             "Octave doesn't save this type row by row; use B = full(A); save -ascii -double A.txt B");
    }
    if (spells(after_blanks(t->at), "{") && t->at[strspn(t->at, "{ \t\n")] == '"')
        return !bad_file(t->job, t->line, "it is a JSON object; save the matrix alone, as a list of rows");
    return false;
}
