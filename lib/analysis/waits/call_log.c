/* Keeps what the search for waits needs of the host's events. */
#include "analysis/waits/inference.h"

#include "analysis/scopes.h"
#include "base/search.h"
#include "spill/sorter.h"

/* Shorter stretches are the interpreter's ordinary pace, and would follow a kernel's end by chance.
 */
enum { SHORTEST_QUIET_NS = 200000 };
/* One or two queries are a look at an event, such as an allocator takes. */
enum { FEWEST_POLLS = 3 };
/* Enough of a name to tell the place, and to name it. */
enum { NAME_KEPT = 120 };

struct open_scope {
    char name[NAME_KEPT];
    uint8_t length;
    bool is_fence, is_operator, is_work;
};

struct thread_log {
    struct innermost scopes;
    VEC(struct open_scope) open; /* by depth */
    size_t last_depth;           /* of the stretch before */
    int64_t last_call;           /* its index in the log, or NONE */
    struct quiet_stretch polling;
    int64_t polls, quiet_before_polls;
};

bool call_log_wants(const struct event *e)
{
    return is_host_scope(e) || (e->kind == KIND_OTHER && e->ts != NONE && event_has(e, F_SYNC));
}

static int32_t name_of(struct activity *a, struct str name)
{
    return name.p ? (int32_t)dictionary_intern(&a->names, name, NULL) : NO_NAME;
}

static enum sync sync_of(const struct event *e)
{
    const struct str word = event_string(e, F_SYNC).bytes;
    return (enum sync)(word.n ? 1 + str_choice(word, "device|stream|event|wait|copy") : 0);
}

/* Numbers in names, as in a step's marker, change from one time to the next. */
static uint64_t hash_letters(struct str name, uint64_t hash)
{
    for (size_t i = 0; i < name.n && i < NAME_KEPT; i++)
        hash = is_digit(name.p[i]) ? hash : (hash + (uint8_t)name.p[i]) * 0x100000001b3U;
    return hash + 1;
}

static struct str name_at(const struct thread_log *t, size_t depth)
{
    return depth ? (struct str){t->open.at[depth - 1].name, t->open.at[depth - 1].length} : NO_STR;
}

/* The site is the innermost scope, with the scope that has just ended and that which begins next.
 */
static void add_quiet(struct call_log *log, struct activity *a, int32_t thread,
                      struct scope_stretch s, struct str next)
{
    const struct thread_log *t = log->threads.at[thread];
    const struct open_scope none = {0}, *scope = s.depth ? &t->open.at[s.depth - 1] : &none;
    if (scope->is_work)
        return;
    const struct str name = name_at(t, s.depth),
                     before = t->last_depth > s.depth ? name_at(t, s.depth + 1) : NO_STR;
    const struct quiet_stretch q = {
        s.from,
        s.to,
        hash_letters(next, hash_letters(before, hash_letters(name, (uint64_t)thread))),
        thread,
        name.n < NAME_KEPT ? name_of(a, name) : NO_NAME,
        .is_in_scope = s.depth > 0,
        .is_in_fence = scope->is_fence,
        .is_in_operator = scope->is_operator};
    ARRAY_PUSH(&log->quiet, q);
}

static void advance(struct call_log *log, struct activity *a, int32_t thread, int64_t until,
                    struct str next)
{
    struct thread_log *t = log->threads.at[thread];
    for (struct scope_stretch s; innermost_next(&t->scopes, until, &s); t->last_depth = s.depth)
        if (s.to - s.from >= SHORTEST_QUIET_NS)
            add_quiet(log, a, thread, s, s.to == until ? next : NO_STR);
}

static void open_scope(struct thread_log *t, const struct event *e)
{
    const size_t depth = innermost_open(&t->scopes, event_end_ts(e));
    if (depth > t->open.n)
        vec_push(&t->open, (struct open_scope){0});
    struct open_scope *scope = &t->open.at[depth - 1];
    scope->length = (uint8_t)(e->name.n < NAME_KEPT ? e->name.n : NAME_KEPT);
    if (scope->length)
        memcpy(scope->name, e->name.p, scope->length);
    scope->is_fence = e->kind == KIND_FENCE;
    scope->is_work = e->class == CLASS_COMM;
    scope->is_operator =
        e->kind == KIND_OP && e->dur >= SHORTEST_QUIET_NS && !event_flag(e, F_FRAME);
}

/* A run of polls is one stretch, in the place of the sleeps between them. */
static void end_polling(struct call_log *log, struct thread_log *t)
{
    if (t->polls >= FEWEST_POLLS) {
        for (int64_t i = t->quiet_before_polls; i < log->quiet.end; i++) {
            struct quiet_stretch *q = quiet_at(log, i);
            q->is_explained |= q->thread == t->polling.thread && q->to <= t->polling.to;
        }
        ARRAY_PUSH(&log->quiet, t->polling);
    }
    t->polls = 0;
}

static void see_poll(struct call_log *log, struct activity *a, int32_t thread,
                     const struct event *e)
{
    struct thread_log *t = log->threads.at[thread];
    if (!t->polls++) {
        t->polling = (struct quiet_stretch){e->ts,
                                            .site = hash_letters(e->name.bytes, ~(uint64_t)thread),
                                            .thread = thread,
                                            .name = name_of(a, e->name.bytes),
                                            .is_in_scope = true,
                                            .is_polling = true};
        t->quiet_before_polls = log->quiet.end;
    }
    t->polling.to = event_end_ts(e);
}

static void add_call(struct call_log *log, struct activity *a, int32_t thread,
                     const struct event *e, enum call_kind kind)
{
    const bool can_wait = kind != CALL_RECORD && kind != CALL_STREAM_WAIT;
    const struct call call = {{e->ts, or_else(e->corr, INT64_MAX)},
                              event_end_ts(e),
                              can_wait ? sync_of(e) : 0,
                              thread,
                              can_wait ? name_of(a, e->name.bytes) : NO_NAME,
                              kind};
    struct thread_log *t = log->threads.at[thread];
    /* A framework's fence holds the runtime's, which does the waiting. */
    struct call *outer = kind == CALL_FENCE && t->last_call != NONE
                             ? ARRAY_EDIT(struct call, &log->calls, t->last_call)
                             : NULL;
    if (outer && outer->kind == CALL_FENCE && call.end <= outer->end && call.at.ts < outer->end) {
        if (outer->subject == SYNC_UNKNOWN)
            *outer = call;
        return;
    }
    const int64_t index = ARRAY_PUSH(&log->calls, call);
    t->last_call = kind == CALL_FENCE ? index : t->last_call;
}

static void add_sync_record(struct call_log *log, const struct event *e)
{
    const struct sync_record noted = {e->corr,
                                      e->ts,
                                      e->device,
                                      e->stream,
                                      event_int(e, F_RECORD_STREAM),
                                      event_int(e, F_RECORD_CORR)};
    if (or_else(e->corr, 0))
        ARRAY_PUSH(&log->sync_records, noted);
}

static void see_api(struct call_log *log, struct activity *a, int32_t thread, const struct event *e)
{
    const enum action action = event_action(e);
    if (action == ACTION_POLL)
        see_poll(log, a, thread, e);
    else if (action != ACTION_NONE)
        end_polling(log, log->threads.at[thread]);
    if (action == ACTION_RECORD)
        add_sync_record(log, e);
    if (action == ACTION_RECORD || action == ACTION_WAIT)
        add_call(log, a, thread, e, action == ACTION_WAIT ? CALL_STREAM_WAIT : CALL_RECORD);
    if (action == ACTION_COPY && !event_flag(e, F_ASYNC))
        add_call(log, a, thread, e, CALL_COPY);
    else if (action == ACTION_FREE || (e->kind == KIND_API && sync_of(e) == SYNC_DEVICE))
        add_call(log, a, thread, e, CALL_FREE);
    else if (e->dur >= CLOSE_NS && (action == ACTION_NONE || action >= ACTION_RECORD))
        add_call(log, a, thread, e, CALL_SLOW);
}

/* A thread is followed from its first call, range or work on, as most threads never have one. */
static int32_t thread_of(struct call_log *log, struct activity *a, const struct event *e)
{
    const bool counts = e->kind == KIND_API || e->kind == KIND_FENCE || e->kind == KIND_RANGE ||
                        e->class != CLASS_NONE;
    const int32_t thread = thread_index(counts ? activity_thread(a, e->pid, e->tid)
                                               : activity_find_thread(a, e->pid, e->tid));
    while (thread != NO_THREAD && log->threads.n <= (size_t)thread) {
        struct thread_log *t = xzalloc(sizeof *t);
        t->scopes.now = t->last_call = NONE;
        vec_push(&log->threads, t);
    }
    return thread;
}

void call_log_see(struct call_log *log, struct activity *a, const struct event *e)
{
    if (e->kind == KIND_OTHER) {
        add_sync_record(log, e);
        log->has_recorded_stream_waits |= sync_of(e) == SYNC_WAIT;
        return;
    }
    const int32_t thread = thread_of(log, a, e);
    if (thread == NO_THREAD)
        return;
    advance(log, a, thread, e->ts, e->name.bytes);
    open_scope(log->threads.at[thread], e);
    if (e->kind == KIND_API) {
        see_api(log, a, thread, e);
    } else if (e->kind == KIND_OP && !event_flag(e, F_FRAME)) {
        /* A thread that gets on with its operators is not polling, whatever its allocator asks. */
        end_polling(log, log->threads.at[thread]);
    } else if (e->kind == KIND_FENCE) {
        end_polling(log, log->threads.at[thread]);
        if (e->dur)
            add_call(log, a, thread, e, CALL_FENCE);
    }
}

static void sort_sync_records(struct call_log *log)
{
    struct sorter *sorter = sorter_new();
    for (int64_t i = 0; i < log->sync_records.end; i++) {
        const struct sync_record noted = *ARRAY_GET(struct sync_record, &log->sync_records, i);
        sorter_add(sorter, KEY(noted.corr, 0, 0), BYTES(noted), NO_STR);
    }
    array_free(&log->sync_records);
    for (const struct item *item; (item = sorter_next(sorter));)
        array_push(&log->sync_records, item->data, sizeof(struct sync_record));
    sorter_free(sorter);
}

void call_log_finish(struct call_log *log, struct activity *a)
{
    for (int32_t thread = 0; (size_t)thread < log->threads.n; thread++) {
        struct thread_log *t = log->threads.at[thread];
        if (t->scopes.ends.n)
            advance(log, a, thread, t->scopes.ends.at[0], NO_STR);
        end_polling(log, t);
    }
    sort_sync_records(log);
}

struct sync_record sync_record_of(struct call_log *log, int64_t corr)
{
    struct array *all = &log->sync_records;
    int64_t at;
    SEARCH_FIRST(at, 0, all->end, ARRAY_GET(struct sync_record, all, at)->corr >= corr);
    if (at < all->end && ARRAY_GET(struct sync_record, all, at)->corr == corr)
        return *ARRAY_GET(struct sync_record, all, at);
    return (struct sync_record){corr, NONE, NONE, NONE, NONE, NONE};
}

void call_log_free(struct call_log *log)
{
    vec_each (struct thread_log *, t, &log->threads) {
        free((*t)->scopes.ends.at);
        free((*t)->open.at);
        free(*t);
    }
    free(log->threads.at);
    array_free(&log->calls);
    array_free(&log->quiet);
    array_free(&log->sync_records);
    *log = (struct call_log){0};
}
