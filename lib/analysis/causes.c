#include "analysis/causes.h"

static const char *const names[CAUSE_COUNT] = {"compute", "comm",     "memory", "host",
                                               "launch",  "profiler", "unknown"};

const char *cause_name(enum cause cause)
{
    return names[cause];
}

enum cause cause_named(struct str name)
{
    enum cause cause = CAUSE_COMPUTE;
    while (cause < CAUSE_UNKNOWN && !str_is(name, names[cause]))
        cause++;
    return cause;
}

enum cause cause_of_class(enum work_class class)
{
    return class == CLASS_COMM ? CAUSE_COMM : class == CLASS_MEMORY ? CAUSE_MEMORY : CAUSE_COMPUTE;
}
