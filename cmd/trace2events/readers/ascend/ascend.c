#include "ascend.h"

/* The year 2001. */
#define EARLIEST_WALL_CLOCK_NS INT64_C(1000000000000000000)

static bool is_kernel_type(struct str type)
{
    return str_starts(type, "KERNEL_") ||
           str_choice(type, "AI_CORE|AI_VECTOR_CORE|AI_CPU|MIX_AIC|MIX_AIV|DSA_SQE|DSA|DVPP") >= 0;
}

/* A task that runs no operator is named after its type: EVENT_WAIT, Notify Wait, SDMA. */
static bool is_named_as_control(struct str name)
{
    for (size_t i = 0; i < name.n; i++)
        if (name.p[i] >= 'a' && name.p[i] <= 'z')
            return str_starts(name, "Notify ") || str_is(name, "Write Value");
    return (str_has(name, "_") && !is_kernel_type(name)) || str_ends(name, "DMA");
}

/* These drive a collective that has an event of its own. The vendor counts them so too. */
static bool serves_collective(struct str name, struct str type)
{
    return str_ends(name, "AicpuKernel") || str_ends(name, "AivKernel") ||
           str_ends(name, "Aicpu") || str_starts(type, "HCCL") || str_is(type, "COMMUNICATION");
}

static enum kind kind_of(const char *path, struct str name, struct str type)
{
    if (str_is(name, "MEMCPY_ASYNC"))
        return KIND_COPY;
    if (serves_collective(name, type))
        return KIND_OTHER;
    if (is_kernel_type(type))
        return KIND_KERNEL;
    /* The lowest level of profiling records no type. */
    if (!type.n || str_choice(type, "Other|N/A|UNKNOWN") >= 0)
        return is_named_as_control(name) ? KIND_OTHER : KIND_KERNEL;
    if (!str_equal(name, type) && !is_named_as_control(name))
        warning_counted(
            "%s: the task '%.*s' has the unknown type '%.*s'; it does not count as work", path,
            SHOW(name), SHOW(type));
    return KIND_OTHER;
}

/* A name such as AllGatherMatmul is of the half that computes, so the GPUs' table does not fit. */
static bool communicates(struct str name)
{
    return str_starts(name, "hcom_") || str_has(name, "MoeDistributeDispatch") ||
           str_has(name, "MoeDistributeCombine");
}

struct event ascend_task(const char *path, struct escaped name, struct escaped type)
{
    struct event e = event_of(kind_of(path, name.bytes, type.bytes));
    e.name = name;
    e.class = e.kind == KIND_KERNEL ? (communicates(name.bytes) ? CLASS_COMM : CLASS_COMPUTE)
              : e.kind == KIND_COPY ? CLASS_MEMORY
                                    : CLASS_NONE;
    return e;
}

void put_collective_name(struct buf *extra, struct escaped name)
{
    const struct escaped rest = escaped_after(name, "hcom_"), numbers = escaped_after(rest, "__");
    if (!numbers.p)
        return;
    put_escaped(extra, F_COLLECTIVE, escaped_before(rest, "__"));
    put_escaped(extra, F_COMM_GROUP, escaped_before(numbers, "_"));
}

void ascend_settle_clock(struct source *source)
{
    if (source->first_ns < EARLIEST_WALL_CLOCK_NS)
        source_set_private_clock(source);
}
