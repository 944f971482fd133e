/* One process as rocprofv3 records it, in any of its forms. Times are ns since boot. */
#ifndef TRACE2EVENTS_ROCPROF_H
#define TRACE2EVENTS_ROCPROF_H

#include "held_event.h"
#include "nested_calls.h"
#include "readers/common/host_events.h"

enum agent_index { AGENT_TYPE_RELATIVE, AGENT_ABSOLUTE, AGENT_RELATIVE, AGENT_DETECT };

/* What --input-agent-index says. */
enum agent_index rocprof_input_agent_index(void);

struct agent {
    int64_t handle; /* what JSON and rocpd records call it */
    int64_t absolute, relative, type_relative, compute_units, clock_mhz;
    bool is_gpu, is_described;
    char *arch, *product; /* escaped */
};

/* An agent as a record names it. Without a table, `number` is all that is known. */
struct agent_ref {
    struct agent *agent;
    int64_t number;
};

struct agents {
    struct agent *at;
    size_t n, cap;
};

struct rocprof {
    struct host_events host;
    int64_t pid;
    bool has_named_run;
    struct agents agents;
    struct agent unlisted_cpu;
    struct held_events allocations;
    struct nested_calls nested;
    struct buf extra;
};

/* What every record has. */
struct activity {
    struct escaped name;
    int64_t start, end, id, corr, tid, stream, bytes;
};

struct rocprof rocprof_open(const char *path, const char *format);
void rocprof_close(struct rocprof *p);
/* Says that the process belongs to a separate run of the program. The first name stays. */
void rocprof_name_run(struct rocprof *p, struct escaped name);
/* Copies `arch` and `product`. Add all agents before referring to any. */
void agents_add(struct agents *all, struct agent agent, struct escaped arch,
                struct escaped product);
void agents_free(struct agents *all);
/* Warns of a handle that the table lacks. */
struct agent_ref rocprof_agent(struct rocprof *p, int64_t handle);

/* `details` holds the put_*() members of a kernel: first any `counters`, then the rest. */
void rocprof_kernel(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                    struct str details);
void rocprof_copy(struct rocprof *p, const struct activity *a, struct agent_ref from,
                  struct agent_ref to);
void rocprof_memset(struct rocprof *p, const struct activity *a, struct agent_ref agent);
void rocprof_allocation(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                        struct escaped address);
/* What a device did that is no work, such as waiting for an event. */
void rocprof_other(struct rocprof *p, const struct activity *a, struct agent_ref agent);
/* A reading of power, temperature or the like. */
void rocprof_sample(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                    double value);
/* A call or a marker, as its domain says. `operation` is a marker's ROCTx call, if
 * that is known. */
void rocprof_call(struct rocprof *p, const struct activity *a, struct str domain,
                  struct str operation);

/* Of the columns that follow a kernel's own in rocprof v1 and v2, all but the times are counters.
 */
static inline bool is_legacy_counter(struct str column)
{
    return !str_ends(column, "Ns") && !str_has_nocase(column, "Timestamp");
}

#endif
