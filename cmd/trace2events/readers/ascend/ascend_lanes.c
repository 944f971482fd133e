#include "ascend_lanes.h"

#include "ascend.h"
#include "readers/common/gpu_names.h"

enum role { UNNAMED, FRAMEWORK, RUNTIME, HARDWARE, COLLECTIVES, OVERLAP, UNLISTED };
enum { MOST_DISAGREEMENT_PCT = 1 };

struct process {
    enum role role;
    int64_t device;
    int64_t computing_until; /* the end of its kernels so far */
};

enum part { ARROW_FROM_OPERATOR, ARROW_FROM_CALL, SLICE };

/* A slice has its name, its category and its arguments as its text. */
struct held {
    enum part part;
    int64_t ts, dur, pid, tid; /* an arrow's: where it starts */
    size_t name_length, cat_length;
};

struct start_order {
    int64_t ts, thread;
};

/* What the slices that start at one time on one thread are launched by, and the sums so far. */
struct sweep {
    struct ascend_lanes *lanes;
    struct source *source;
    struct start_order at;
    struct held arrows[SLICE]; /* by their part; a SLICE where there is none */
    double computing_ns, vendors_computing_ns;
};

struct ascend_lanes ascend_lanes_new(struct source *source)
{
    return (struct ascend_lanes){.source = source,
                                 .processes = MAP_OF(struct process),
                                 .framework_pid = NONE,
                                 .arrow_ends = sorter_new(),
                                 .by_start = sorter_new()};
}

/* Some versions put the process id before the name. */
static enum role role_named(struct str name)
{
    static const struct {
        const char *ending;
        enum role role;
    } roles[] = {{"Python", FRAMEWORK},          {"CANN", RUNTIME},
                 {"Ascend Hardware", HARDWARE},  {"HCCL", COLLECTIVES},
                 {"Communication", COLLECTIVES}, {"Overlap Analysis", OVERLAP}};
    for (size_t i = 0; i < COUNT(roles); i++)
        if (str_ends(name, roles[i].ending))
            return roles[i].role;
    return UNLISTED;
}

void ascend_lanes_describe(struct ascend_lanes *l, const char *path, const struct slice *metadata)
{
    struct process *p = map_intern(&l->processes, IDS(metadata->pid), NULL);
    const struct str label = json_string(metadata->args, "labels").bytes;
    p->device = or_else(parse_leading_int(str_after(label, "NPU ")), p->device);
    if (!str_is(metadata->name.bytes, "process_name"))
        return;
    p->role = role_named(json_string(metadata->args, "name").bytes);
    if (p->role == FRAMEWORK && or_else(l->framework_pid, metadata->pid) != metadata->pid)
        warning_counted("%s: several processes were merged into this file, and its links may cross "
                        "between them; name each one's own trace_view.json",
                        path);
    if (p->role == FRAMEWORK)
        l->framework_pid = or_else(l->framework_pid, metadata->pid);
}

void ascend_lanes_hold(struct ascend_lanes *l, const struct slice *s)
{
    const struct held held = {SLICE, s->ts, s->dur, s->pid, s->tid, s->name.n, s->cat.n};
    l->has_launch_calls |= str_is(s->name.bytes, "Node@launch");
    buf_set(&l->text, s->name.bytes);
    buf_add(&l->text, s->cat.bytes);
    if (s->args && s->args->type == JSON_OBJECT)
        buf_json(&l->text, s->args);
    else
        buf_text(&l->text, "{}");
    sorter_add(l->by_start, KEY(s->ts, (int64_t)str_hash(IDS(s->pid, s->tid), 0), SLICE),
               BYTES(held), buf_str(&l->text));
}

void ascend_lanes_hold_arrow(struct ascend_lanes *l, const struct slice *end, bool is_from_operator)
{
    const struct held held = {.part = is_from_operator ? ARROW_FROM_OPERATOR : ARROW_FROM_CALL,
                              .ts = end->ts,
                              .pid = end->pid,
                              .tid = end->tid};
    sorter_add(l->arrow_ends,
               KEY((int64_t)str_hash(json_string(end->object, "id").bytes, 0), held.part, 0),
               BYTES(held), (struct str){&end->phase, 1});
}

/* Tasks that start together share an id, and one call may start many. The file's order pairs them.
 */
static void join_arrows(struct ascend_lanes *l)
{
    struct key id = {0};
    struct held start = {.part = SLICE}, end = start;
    for (const struct item *item; (item = sorter_next(l->arrow_ends)); id = item->key) {
        if (key_less(&id, &item->key))
            start.part = end.part = SLICE;
        *(item->text.p[0] == 's' ? &start : &end) = *(const struct held *)item->data;
        if (start.part == SLICE || end.part == SLICE)
            continue;
        sorter_add(l->by_start,
                   KEY(end.ts, (int64_t)str_hash(IDS(end.pid, end.tid), 0), start.part),
                   BYTES(start), NO_STR);
        end.part = SLICE;
    }
    sorter_free(l->arrow_ends);
}

static void emit(struct sweep *s, struct event e, const struct slice *slice)
{
    struct buf *extra = &s->lanes->extra;
    e.ts = slice->ts;
    e.dur = slice->dur;
    e.name = slice->name;
    put_escaped(extra, F_CAT, slice->cat.n ? slice->cat : NO_ESCAPED);
    if (slice->args && slice->args->size > 1)
        put_json(extra, F_ARGS, slice->args->text);
    source_emit(s->source, e, buf_str(extra));
}

static struct event on_thread(enum kind kind, int64_t pid, int64_t tid)
{
    struct event e = event_of(kind);
    e.pid = pid;
    e.tid = tid;
    return e;
}

/* 0 is an id here, and none in the stream. */
static int64_t connection_of(const struct slice *slice)
{
    const int64_t id = json_int(slice->args, "connection_id");
    return id >= 0 && id < EXACT_IN_DOUBLE && id != ASCEND_NO_ID ? id + 1 : NONE;
}

/* CANN's process is made up: its threads are the framework's. */
static void emit_call(struct sweep *s, const struct slice *slice)
{
    struct event e = on_thread(KIND_API, or_else(s->lanes->framework_pid, slice->pid), slice->tid);
    const struct str call = str_after(slice->name.bytes, "AscendCL@aclrt");
    e.name = slice->name;
    e.corr = connection_of(slice);
    if (str_starts(call, "Synchronize"))
        gpu_classify_call(&e, &s->lanes->extra);
    else
        put_word(&s->lanes->extra, F_ACTION,
                 str_is(call, "RecordEvent")           ? "record"
                 : str_starts(call, "StreamWaitEvent") ? "wait"
                                                       : NULL);
    emit(s, e, slice);
}

/*
 * A queue hands the launch to a thread on which no operator runs, so only the arrow tells whose
 * work this is. Its start becomes a call of no length, which is the earliest with the work's id.
 */
static int64_t emit_launch(struct sweep *s, int64_t corr)
{
    const struct held *from_call = &s->arrows[ARROW_FROM_CALL];
    const bool is_operators = s->arrows[ARROW_FROM_OPERATOR].part != SLICE;
    const struct held *arrow = is_operators ? &s->arrows[ARROW_FROM_OPERATOR] : from_call;
    if (arrow->part == SLICE || (!is_operators && s->lanes->has_launch_calls && corr != NONE))
        return corr;
    struct event call = on_thread(
        KIND_API, is_operators ? arrow->pid : or_else(s->lanes->framework_pid, arrow->pid),
        arrow->tid);
    call.ts = arrow->ts;
    call.dur = 0;
    call.corr = corr == NONE ? --s->lanes->made_up_corr : corr;
    call.name = escaped_of(is_operators ? "torch_to_npu" : "HostToDevice");
    source_emit(s->source, call, NO_STR);
    /* Until then the work was still on the host, however long ago its operator ran. */
    if (is_operators && from_call->part != SLICE && is_time(from_call->ts) &&
        s->source->first_ns != NONE) {
        put_int(&s->lanes->extra, F_ISSUED_TS, from_call->ts - s->source->first_ns);
        put_int(&s->lanes->extra, F_ISSUED_TID, from_call->tid);
    }
    return call.corr;
}

static void emit_task(struct sweep *s, const struct slice *slice, struct process *p)
{
    struct event e =
        ascend_task(s->source->path, slice->name, json_string(slice->args, "Task Type"));
    e.device = p->device;
    e.stream = slice->tid == ASCEND_NO_ID ? NONE : slice->tid;
    e.corr = is_work(&e) ? emit_launch(s, connection_of(slice)) : connection_of(slice);
    if (e.kind == KIND_COPY && json_int(slice->args, "size(B)") > 0)
        put_int(&s->lanes->extra, F_BYTES, json_int(slice->args, "size(B)"));
    if (e.kind == KIND_KERNEL && is_span(slice->ts, slice->dur)) {
        const int64_t end = max64(slice->ts + slice->dur, p->computing_until);
        s->computing_ns += (double)(end - max64(slice->ts, p->computing_until));
        p->computing_until = end;
    }
    emit(s, e, slice);
}

static void emit_collective(struct sweep *s, const struct slice *slice, const struct process *p)
{
    struct event e = event_of(KIND_KERNEL);
    e.class = CLASS_COMM;
    e.device = p->device;
    e.corr = emit_launch(s, connection_of(slice));
    put_collective_name(&s->lanes->extra, slice->name);
    if (json_int(slice->args, "rank_size") > 0)
        put_int(&s->lanes->extra, F_COMM_SIZE, json_int(slice->args, "rank_size"));
    emit(s, e, slice);
}

/* A file that was cut may have lost the names of its processes. */
static enum role role_of(const struct process *p, const struct slice *slice)
{
    if (p->role != UNNAMED)
        return p->role;
    return json_get(slice->args, "Task Type")       ? HARDWARE
           : str_starts(slice->name.bytes, "hcom_") ? COLLECTIVES
           : str_has(slice->name.bytes, "@")        ? RUNTIME
                                                    : UNLISTED;
}

static void convert(struct sweep *s, const struct slice *slice)
{
    struct process *p = map_intern(&s->lanes->processes, IDS(slice->pid), NULL);
    const enum role role = role_of(p, slice);
    s->lanes->extra.n = 0;
    if (role == OVERLAP && str_is(slice->name.bytes, "Computing"))
        accumulate(&s->vendors_computing_ns, real_of(slice->dur));
    if (role == HARDWARE && json_get(slice->args, "Task Type"))
        emit_task(s, slice, p);
    else if (role == COLLECTIVES && !json_get(slice->args, "task type"))
        emit_collective(s, slice, p);
    else if (role == RUNTIME)
        emit_call(s, slice);
    else
        emit(s, on_thread(role == FRAMEWORK ? KIND_RANGE : KIND_OTHER, slice->pid, slice->tid),
             slice);
}

static void take_item(struct sweep *s, const struct item *item)
{
    const struct held *held = item->data;
    const struct start_order at = KEY_AS(struct start_order, item->key);
    if (at.ts != s->at.ts || at.thread != s->at.thread)
        s->arrows[ARROW_FROM_OPERATOR].part = s->arrows[ARROW_FROM_CALL].part = SLICE;
    s->at = at;
    if (held->part != SLICE) {
        s->arrows[held->part] = *held;
        return;
    }
    const struct str rest = str_from(item->text, held->name_length),
                     args = str_from(rest, held->cat_length);
    convert(s, &(struct slice){.name = stored_name(item->text, held->name_length),
                               .cat = stored_name(rest, held->cat_length),
                               .ts = held->ts,
                               .dur = held->dur,
                               .pid = held->pid,
                               .tid = held->tid,
                               .args = json_parse(&s->lanes->parser, args, false)});
}

static void check_devices(const struct ascend_lanes *l, const char *path)
{
    struct map seen = MAP_OF(char);
    size_t count = 0;
    map_each (const struct process, p, &l->processes) {
        if (p->role == HARDWARE) {
            map_intern(&seen, IDS(p->device), NULL);
            count++;
        }
    }
    if (seen.values.n < count)
        warning("%s: this file has %zu devices and does not number them apart, so their work is "
                "mixed; name each device's own file",
                path, count);
    map_free(&seen);
}

/* New versions bring new types of task. The file's own sum shows whether they were judged right. */
static void compare_with_vendor(const struct sweep *s)
{
    if (fabs(s->computing_ns - s->vendors_computing_ns) * 100 >
        s->vendors_computing_ns * MOST_DISAGREEMENT_PCT)
        warning("%s: the kernels compute for %.0f ns, but the file's Overlap Analysis says %.0f; "
                "some tasks were taken for work wrongly, or were not",
                s->source->path, s->computing_ns, s->vendors_computing_ns);
}

void ascend_lanes_finish(struct ascend_lanes *l)
{
    struct sweep s = {
        .lanes = l, .source = l->source, .at = {NONE, NONE}, .vendors_computing_ns = NAN};
    join_arrows(l);
    for (const struct item *item; (item = sorter_next(l->by_start));)
        take_item(&s, item);
    compare_with_vendor(&s);
    check_devices(l, l->source->path);
    sorter_free(l->by_start);
    map_free(&l->processes);
    buf_free(&l->text);
    buf_free(&l->extra);
    json_parser_free(&l->parser);
}
