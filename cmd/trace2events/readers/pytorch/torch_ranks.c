#include "torch_ranks.h"

#include "readers/readers.h"

/* NO_STR without one. */
static struct str label_of(struct str pid)
{
    return str_starts(pid, "[") && str_has(pid, "] ") ? str_head(pid, str_before(pid, "] ").n + 1)
                                                      : NO_STR;
}

struct pid_owner {
    struct id_queue_head head;
    struct torch_process *process;
};

enum merger merger_of(struct str head)
{
    const struct str pid = str_trim(str_after(head, "\"pid\":")),
                     first_args = str_before(str_after(pid, "\"args\":"), "}");
    if (str_starts(pid, "\"") && label_of(str_before(str_from(pid, 1), "\"")).p)
        return LABELLED_PIDS;
    return str_has(first_args, "\"rank\":") && !str_has(head, "\"distributedInfo\"") ? RANK_IN_ARGS
                                                                                     : NOT_MERGED;
}

/* SGLang leaves merged-ID.trace.json.gz beside the ranks' own ID-TP-0.trace.json.gz. */
bool kineto_repeats(struct trace *own, const struct trace *other)
{
    const struct str name = trace_file_name(own), theirs = trace_file_name(other);
    if (!str_starts(name, "merged-"))
        return false;
    const struct str id = str_before(str_after(name, "merged-"), ".trace.json");
    return str_equal(str_head(theirs, id.n), id) && str_starts(str_from(theirs, id.n), "-") &&
           str_has(theirs, "TP-") && traces_share_folder(own, other);
}

struct torch_ranks ranks_new(enum merger merger)
{
    return (struct torch_ranks){.processes = MAP_OF(struct torch_process),
                                .merger = merger,
                                .pids.entry_size = sizeof(struct pid_owner)};
}

static struct torch_process *add_process(struct torch_ranks *r, struct str label,
                                         struct source *source)
{
    struct torch_process *p = map_intern(&r->processes, label, NULL);
    *p = (struct torch_process){.source = source,
                                .properties = &r->properties,
                                .is_one_of_many = r->merger != NOT_MERGED,
                                .log = EMPTY_HOST_LOG};
    return p;
}

struct torch_process *ranks_only(struct torch_ranks *r, struct source *source)
{
    return add_process(r, str_of(""), source);
}

static struct torch_process *process_named(struct torch_ranks *r, const char *path,
                                           struct str label)
{
    struct torch_process *p = map_find(&r->processes, label);
    return p ? p : add_process(r, label, source_open(path, "kineto"));
}

/* The names that TraceLens gives to processes have only their `pid`. */
static struct torch_process *find_by_rank(struct torch_ranks *r, const char *path,
                                          const struct slice *slice)
{
    const struct str rank = json_string(slice->args, "rank").bytes;
    const int64_t known = id_queue_find(&r->pids, slice->pid);
    if (parse_int(rank) < 0 && known != NONE)
        return ARRAY_GET(struct pid_owner, &r->pids.entries, known)->process;
    if (parse_int(rank) >= 0 || !r->latest)
        r->latest = process_named(r, path, rank);
    if (known == NONE)
        id_queue_add(&r->pids, slice->pid, &(struct pid_owner){.process = r->latest});
    return r->latest;
}

struct torch_process *ranks_find(struct torch_ranks *r, const char *path, struct slice *slice)
{
    if (r->merger == RANK_IN_ARGS)
        return find_by_rank(r, path, slice);
    const struct str label = label_of(slice->pid_label.bytes);
    if (label.p) {
        const struct escaped own = escaped_after(slice->pid_label, "] ");
        const int64_t pid = parse_int(own.bytes);
        slice->pid = pid == NONE ? label_id(own) : pid;
        slice->pid_label = pid == NONE ? own : NO_ESCAPED;
    }
    return process_named(r, path, label);
}

static int64_t tensor_rank(const struct torch_process *p)
{
    return parse_leading_int(str_after(map_key(p), "TP"));
}

/* With pipeline or data parallelism, each group counts its tensor-parallel ranks from 0 again. */
static bool have_distinct_tensor_ranks(const struct torch_ranks *r)
{
    struct map seen = MAP_OF(char);
    map_each (const struct torch_process, p, &r->processes)
        if (tensor_rank(p) != NONE)
            map_intern(&seen, IDS(tensor_rank(p)), NULL);
    const bool distinct = seen.values.n == r->processes.values.n;
    map_free(&seen);
    return distinct;
}

void ranks_finish(struct torch_ranks *r)
{
    const bool by_label = have_distinct_tensor_ranks(r);
    map_each (struct torch_process, p, &r->processes) {
        process_finish(p);
        if (r->merger == NOT_MERGED)
            continue;
        p->source->base_ns = r->base_ns;
        put_int(&p->source->facts, F_RANK,
                r->merger == RANK_IN_ARGS ? parse_int(map_key(p))
                : by_label                ? tensor_rank(p)
                                          : (int64_t)map_index(p));
        source_close(p->source);
    }
    map_free(&r->processes);
    id_queue_free(&r->pids);
    properties_free(&r->properties);
}
