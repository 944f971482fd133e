#include "nsys_copies.h"

enum memory { PAGEABLE, PINNED };

enum route {
    ROUTE_UNKNOWN,
    TO_OR_FROM_HOST,
    AMONG_DEVICES,
    MIGRATION, /* of pages of unified memory, which the driver moves with no launch */
};

/* In CUPTI's order. nvprof and older versions of nsys write the short form. */
static const struct {
    const char *name, *short_form;
    enum route route;
} kinds[] = {
    {"[CUDA memcpy]", NULL, ROUTE_UNKNOWN},
    {"[CUDA memcpy Host-to-Device]", "HtoD", TO_OR_FROM_HOST},
    {"[CUDA memcpy Device-to-Host]", "DtoH", TO_OR_FROM_HOST},
    {"[CUDA memcpy Host-to-Array]", "HtoA", TO_OR_FROM_HOST},
    {"[CUDA memcpy Array-to-Host]", "AtoH", TO_OR_FROM_HOST},
    {"[CUDA memcpy Array-to-Array]", "AtoA", AMONG_DEVICES},
    {"[CUDA memcpy Array-to-Device]", "AtoD", AMONG_DEVICES},
    {"[CUDA memcpy Device-to-Array]", "DtoA", AMONG_DEVICES},
    {"[CUDA memcpy Device-to-Device]", "DtoD", AMONG_DEVICES},
    {"[CUDA memcpy Host-to-Host]", "HtoH", ROUTE_UNKNOWN},
    {"[CUDA memcpy Peer-to-Peer]", "PtoP", AMONG_DEVICES},
    {"[CUDA memcpy Unified Host-to-Device]", "Unified", MIGRATION},
    {"[CUDA memcpy Unified Device-to-Host]", "Unified", MIGRATION},
    {"[CUDA memcpy Unified Device-to-Device]", "Unified", MIGRATION},
};

static size_t index_of(int64_t kind)
{
    return kind > 0 && kind < (int64_t)COUNT(kinds) ? (size_t)kind : 0;
}

const char *nsys_copy_name(int64_t kind)
{
    return kinds[index_of(kind)].name;
}

struct nsys_copy nsys_copy_named(struct str name, struct str from_memory, struct str to_memory)
{
    /* From the end, since the name of a migration holds a direction too. */
    size_t kind = COUNT(kinds) - 1;
    while (kind && !str_is(name, kinds[kind].name) && !str_has(name, kinds[kind].short_form))
        kind--;
    return (struct nsys_copy){(int64_t)kind, str_choice(from_memory, "Pageable|Pinned"),
                              str_choice(to_memory, "Pageable|Pinned")};
}

void put_copy_facts(struct buf *extra, struct nsys_copy copy)
{
    const enum route route = kinds[index_of(copy.kind)].route;
    const bool is_pageable = copy.from_memory == PAGEABLE || copy.to_memory == PAGEABLE,
               is_pinned = copy.from_memory == PINNED || copy.to_memory == PINNED;
    put_flag(extra, F_PAGEABLE, is_pageable);
    put_flag(extra, F_DIRECT,
             !is_pageable && (route == AMONG_DEVICES || (route == TO_OR_FROM_HOST && is_pinned)));
    put_flag(extra, F_UNPROMPTED, route == MIGRATION);
}
