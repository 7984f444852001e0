#include <stdlib.h>
static inline long tunable(const char *name, long usual)
{
    const char *set = getenv(name);
    return set ? atol(set) : usual;
}
