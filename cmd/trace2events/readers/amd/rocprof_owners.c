#include "rocprof_owners.h"

/* Work may outlast the last call, but no new run starts this soon. */
enum { BETWEEN_RUNS_NS = 1000000000, THREADS_REMEMBERED = 1 << 16, SEVERAL = -1 };

static void add_process(struct owners *o)
{
    struct rocprof *p = xzalloc(sizeof *p);
    *p = rocprof_open(o->path, "rocprof-csv");
    vec_push(&o->processes, p);
}

struct owners owners_new(const char *path)
{
    struct owners o = {
        .path = path, .by_name = MAP_OF(int64_t), .by_thread = MAP_OF(int64_t), .caller = NONE};
    add_process(&o);
    return o;
}

/* The first name goes to the process that is there from the start, if it `may_be_first`. */
static int64_t process_named(struct owners *o, struct str name, bool may_be_first)
{
    bool is_new;
    int64_t *position = map_intern(&o->by_name, name, &is_new);
    if (is_new && (o->by_name.values.n > 1 || !may_be_first)) {
        *position = (int64_t)o->processes.n;
        add_process(o);
    }
    return *position;
}

int64_t owners_named(struct owners *o, struct csv *csv)
{
    const struct str guid = csv_text(csv, "Guid");
    const int64_t pid = csv_int(csv, "Process_Id|pid");
    if (!guid.p && pid == NONE)
        return NONE;
    const int64_t owner = process_named(o, guid.p ? guid : BYTES(pid), true);
    o->processes.at[owner]->pid = or_else(pid, o->processes.at[owner]->pid);
    return owner;
}

void owners_note(struct owners *o, enum table table, int64_t owner, const struct activity *a)
{
    struct time_span *span = &o->spans[table];
    if (table == CALLS && owner != NONE)
        o->caller = o->caller == NONE || o->caller == owner ? owner : SEVERAL;
    if (owner != NONE && a->tid != NONE && o->by_thread.values.n < THREADS_REMEMBERED)
        *(int64_t *)map_intern(&o->by_thread, IDS(a->tid), NULL) = owner;
    /* Markers may cover any part of a run, and the runtime's calls cover all of it. */
    if (a->start > 0 && is_time(a->end) && a->end >= a->start &&
        (table != CALLS || str_starts(a->name.bytes, "hip") || str_starts(a->name.bytes, "hsa_")))
        *span = (struct time_span){span->last ? min64(span->first, a->start) : a->start,
                                   max64(span->last, a->end)};
}

static bool are_apart(const struct owners *o, enum table a, enum table b)
{
    const struct time_span x = o->spans[a], y = o->spans[b];
    return x.last && y.last &&
           (x.first > y.last + BETWEEN_RUNS_NS || y.first > x.last + BETWEEN_RUNS_NS);
}

/* NONE if nothing shows that the table is from another run than the calls, or than the counters. */
static int64_t other_run(struct owners *o, enum table table)
{
    const bool lacks_calls = !o->spans[CALLS].last, differ = are_apart(o, KERNELS, COUNTERS);
    if (lacks_calls ? table != KERNELS || !differ : !are_apart(o, table, CALLS))
        return NONE;
    warning_counted("%s: a row was recorded at another time than the %s, so by another run with "
                    "this prefix; such rows are a source of their own",
                    o->path, lacks_calls ? "counters" : "calls");
    const char *run = table == COUNTERS && differ ? "a run with counters" : "another run";
    const int64_t owner = process_named(o, str_of(run), false);
    if (table != COUNTERS)
        rocprof_name_run(o->processes.at[owner], escaped_of(run));
    return owner;
}

int64_t owners_settle(struct owners *o, enum table table, int64_t owner, const struct activity *a)
{
    const int64_t *by_thread = map_find(&o->by_thread, IDS(a->tid)), other = other_run(o, table);
    if (other != NONE || owner != NONE || by_thread)
        return other != NONE ? other : owner != NONE ? owner : *by_thread;
    if (o->caller != SEVERAL)
        return or_else(o->caller, 0);
    warning_counted(
        "%s: several processes share these files and their correlation ids, and nothing tells "
        "whose '%.*s' is, so it has no launch; profile with %%pid%% in the output name",
        o->path, SHOW(a->name));
    return process_named(o, str_of("no known process"), false);
}

void owners_free(struct owners *o)
{
    vec_each (struct rocprof *, p, &o->processes) {
        rocprof_close(*p);
        free(*p);
    }
    free(o->processes.at);
    map_free(&o->by_name);
    map_free(&o->by_thread);
}
