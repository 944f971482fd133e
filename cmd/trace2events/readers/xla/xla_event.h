/* One event of an XLA profile, whether it came from an XSpace or from its JSON. */
#ifndef TRACE2EVENTS_XLA_EVENT_H
#define TRACE2EVENTS_XLA_EVENT_H

#include "readers/common/labels.h"
#include "text.h"

enum plane_kind { HOST_PLANE, GPU_PLANE, TPU_PLANE };

struct plane {
    enum plane_kind kind;
    int64_t device;
};

/* `stats` is a compact JSON object. */
struct xla_event {
    struct plane plane;
    struct escaped line, name;
    struct str stats;
    int64_t line_id, ts, dur;
    bool is_instant; /* and not just shorter than a nanosecond */
};

/* Ends an event's members with what its stats hold. */
static inline void put_stats(struct buf *extra, struct str stats)
{
    put_escaped(extra, F_HLO_OP, member_string(stats, "hlo_op"));
    put_json(extra, F_ARGS, stats.n > 2 ? stats : NO_STR);
}

/* JAX's scope is in `name` on a GPU, and in `tf_op` on a TPU. NULL if it names no pass. */
static inline const char *pass_of_stats(struct str stats)
{
    const char *pass = jax_pass(member_find(stats, "name"));
    return pass ? pass : jax_pass(member_find(stats, "tf_op"));
}

#endif
