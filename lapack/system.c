#include "system.h"

#include "settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

typedef void fortran_handler(const char *name, const int *position, size_t name_length);
typedef void cblas_handler(int position, const char *name, const char *format, ...);

/* Naming the handlers here also makes the linker export a program's own. */
extern fortran_handler xerbla_ __attribute__((weak));
extern cblas_handler cblas_xerbla __attribute__((weak));
extern int RowMajorStrg __attribute__((weak));

static any_function *as_function(void *address)
{
    union {
        void *object;
        any_function *function;
    } both = {address};
    return both.function;
}

/* Whether the address is in this library, or in a copy of it under any name. */
static bool is_ours(void *address)
{
    Dl_info owner, marked;
    void *library = dladdr(address, &owner) ? dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return false;
    void *mark = dlsym(library, "crout_lapack_set_device");
    bool ours = mark && dladdr(mark, &marked) && marked.dli_fbase == owner.dli_fbase;
    (void)dlclose(library);
    return ours;
}

static void *unless_ours(void *address)
{
    return address && !is_ours(address) ? address : NULL;
}

/* A library that has the symbol, or depends on one that has, stays open so that the program can't unload it. */
static void *find_in(const char *file, int flags, const char *symbol)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | flags);
    void *found = library ? unless_ours(dlsym(library, symbol)) : NULL;
    if (library && !found)
        (void)dlclose(library);
    return found;
}

typedef struct later_file {
    int to_skip;
    bool past_ours;
    char path[PATH_MAX];
} later_file;

static int note_path(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    later_file *file = data;
    if (file->past_ours && file->to_skip-- == 0) {
        (void)snprintf(file->path, sizeof file->path, "%s", object->dlpi_name);
        return 1;
    }
    for (int i = 0; i < object->dlpi_phnum; i++)
        file->past_ours |= object->dlpi_addr + object->dlpi_phdr[i].p_vaddr == (uintptr_t)_DYNAMIC;
    return 0;
}

/* Searches the files loaded after this library, also privately as Python loads them. An earlier one may be a wrapper
 * that leads back here. Each file takes a walk of its own, since dlopen during one can deadlock. */
static void *find_in_loaded(const char *symbol)
{
    void *found = NULL;
    for (int index = 0; !found; index++) {
        later_file file = {.to_skip = index};
        if (!dl_iterate_phdr(note_path, &file))
            break;
        found = find_in(file.path, RTLD_NOLOAD, symbol);
    }
    return found;
}

static void *find_routine(const char *symbol)
{
    /* The linker may have dropped the program's own BLAS, because this library had all that the program needed. */
    static const char *const usual[] = {"libblas.so.3", "liblapack.so.3", "libopenblas.so.0", "libflexiblas.so.3"};
    void *found = unless_ours(dlsym(RTLD_NEXT, symbol));
    if (!found)
        found = find_in_loaded(symbol);
    for (size_t i = 0; !found && i < sizeof usual / sizeof *usual; i++)
        found = find_in(usual[i], 0, symbol);
    (void)dlerror(); /* the failed tries are not the program's */
    return found;
}

any_function *system_routine(routine r)
{
    /* This takes no lock, since a constructor may call BLAS under the loader's. Racing threads find the same routine.
     */
    static _Atomic(void *) found[FAMILY_COUNT][TYPE_COUNT];
    static atomic_bool sought[FAMILY_COUNT][TYPE_COUNT];
    if (!sought[r.family][r.type]) {
        found[r.family][r.type] = find_routine(symbol_of(r).text);
        sought[r.family][r.type] = true;
    }
    return as_function(found[r.family][r.type]);
}

static bool tell_cblas_handler(const char *name, int position)
{
    cblas_handler *handler = cblas_xerbla ? cblas_xerbla : (cblas_handler *)as_function(find_in_loaded("cblas_xerbla"));
    /* While this is set, the reference handler takes the position for that of a transposed call. */
    if (&RowMajorStrg)
        RowMajorStrg = 0;
    if (handler)
        handler(position, name, "");
    return handler;
}

static bool tell_fortran_handler(const char *symbol, int position)
{
    fortran_handler *handler = xerbla_ ? xerbla_ : (fortran_handler *)as_function(find_in_loaded("xerbla_"));
    char name[] = "      ";
    for (int i = 0; symbol[i] != '_'; i++)
        name[i] = (char)(symbol[i] - 'a' + 'A');
    if (handler)
        handler(name, &position, strlen(name));
    return handler;
}

void report_illegal(routine r, int position)
{
    routine_name name = symbol_of(r);
    if (!(is_cblas(r) ? tell_cblas_handler : tell_fortran_handler)(name.text, position))
        say("argument %d of %s is illegal", position, name.text);
}
