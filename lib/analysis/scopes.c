#include "analysis/scopes.h"

#include "analysis/keys.h"

enum { LONGEST_NAME = 4096 };

struct escaped scope_name(const struct event *e)
{
    const struct escaped module = event_string(e, F_MODULE), stem = event_string(e, F_STEM);
    if (module.p)
        return module_class(module);
    if (e->name.n > LONGEST_NAME)
        return as_escaped(str_of("(a very long name)"));
    return stem.p ? stem : e->name;
}
