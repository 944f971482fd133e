#ifndef UTILIZATION_TENSTORRENT_H
#define UTILIZATION_TENSTORRENT_H

#include "../roofline.h"

/* What is known of a matmul once it is rated. */
struct matmul {
    struct str args;
    int64_t dur, cores, core_budget;
    double flops_pct, mem_pct;
    bool is_dram_sharded;
};

/* Adds `hints`: what to change, and the most that each change could save. */
void put_matmul_hints(struct buf *patch, const struct matmul *m);

const char *tenstorrent_category(struct str name);

static inline struct str arg_text(struct str args, const char *key)
{
    return unquoted(member_find(args, key));
}

/* The integer after `setting` in the op's attributes, or NONE. */
static inline int64_t attribute_int(struct str args, const char *setting)
{
    return parse_leading_int(str_after(arg_text(args, "attributes"), setting));
}

#endif
