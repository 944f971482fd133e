#include "remains.h"

#include "analysis/scope_spans.h"
#include "analysis/scopes.h"
#include "io/output.h"
#include "spill/sorter.h"

/* The times that a source may keep: two for each piece of work, and these. */
enum { SPARE_SPANS = 1024 };
/* Advice may name a scope with so much of the idle time, so it stays however many calls it has. */
enum { KEPT_FROM_IDLE_PCT = 10 };
/* A longer list goes on in another record. */
enum { RECORD_BYTES = 64 << 10 };
/* The name of all the time in any scope, which tells where a thread was in none. */
enum { ANY_SCOPE = 0 };

struct scope_sum {
    int64_t calls, total_ns, idle_ns;
    bool is_fence, loads_data, is_fallback, is_kept;
};

struct thread {
    int64_t pid, tid;
};

struct call {
    int64_t ts, end;
    int32_t name, thread;
};

struct remains_of_source {
    int64_t src, work, idle_ns;
    struct dictionary names, threads;
    struct array sums;    /* by name */
    struct array covered; /* by thread: its last call of ANY_SCOPE */
    struct array calls;
    struct thread recent_thread;
    int64_t recent_index;
};

static struct scope_sum *sum_at(struct remains_of_source *s, int64_t name)
{
    return ARRAY_EDIT(struct scope_sum, &s->sums, name);
}

static int32_t name_of(struct remains_of_source *s, struct str name)
{
    const struct scope_sum nothing = {0};
    bool is_new;
    const int64_t index = dictionary_intern(&s->names, name, &is_new);

    if (is_new)
        ARRAY_PUSH(&s->sums, nothing);
    return (int32_t)index;
}

static struct remains_of_source *source_of(struct remains *r, int64_t src)
{
    bool is_new = false;

    r->sources.value_size = sizeof *r->recent;
    if (!r->recent || r->recent->src != src)
        r->recent = map_intern(&r->sources, IDS(src), &is_new);
    if (is_new) {
        *r->recent = (struct remains_of_source){src, .recent_index = NONE};
        name_of(r->recent, str_of(NO_SCOPE));
    }
    return r->recent;
}

static int32_t thread_of(struct remains_of_source *s, const struct event *e)
{
    const struct call none = {NONE, NONE, ANY_SCOPE, 0};
    bool is_new = false;

    if (s->recent_index == NONE || s->recent_thread.pid != e->pid ||
        s->recent_thread.tid != e->tid) {
        s->recent_thread = (struct thread){e->pid, e->tid};
        s->recent_index = dictionary_intern(&s->threads, BYTES(s->recent_thread), &is_new);
    }
    if (is_new)
        ARRAY_PUSH(&s->covered, none);
    return (int32_t)s->recent_index;
}

static struct scope_sum *add_call(struct remains_of_source *s, struct call call)
{
    ARRAY_PUSH(&s->calls, call);
    struct scope_sum *sum = sum_at(s, call.name);
    sum->calls++;
    sum->total_ns = add_ns(sum->total_ns, call.end - call.ts);
    return sum;
}

static void see_dropped(struct remains_of_source *s, const struct event *e)
{
    struct call call = {e->ts, event_end_ts(e), name_of(s, scope_name(e).bytes), thread_of(s, e)};
    struct scope_sum *sum = add_call(s, call);

    sum->is_fence |= e->kind == KIND_FENCE;
    sum->is_fallback |= e->kind == KIND_OP && event_flag(e, F_FALLBACK);
    sum->loads_data |= e->kind == KIND_OP && event_flag(e, F_LOADS_DATA);
    struct call *covered = ARRAY_EDIT(struct call, &s->covered, call.thread);
    if (call.ts >= covered->ts && call.end <= covered->end)
        return;
    call.name = ANY_SCOPE;
    *covered = call;
    add_call(s, call);
}

static void see_idle(struct remains_of_source *s, const struct event *record)
{
    const bool is_root = !event_has(record, F_PARENT);
    const int64_t name = is_root ? ANY_SCOPE : dictionary_find(&s->names, record->name.bytes);

    s->idle_ns = add_ns(s->idle_ns, is_root ? max64(0, event_time(record, F_IDLE_NS)) : 0);
    if (name != NONE)
        sum_at(s, name)->idle_ns =
            add_ns(sum_at(s, name)->idle_ns,
                   max64(0, event_time(record, is_root ? F_SELF_NS : F_IDLE_NS)));
}

void remains_see(struct remains *r, const struct event *e, bool is_dropped)
{
    if (is_work(e) || is_host_work(e))
        source_of(r, e->src)->work++;
    else if (is_dropped && is_host_scope(e))
        see_dropped(source_of(r, e->src), e);
    else if (e->kind == KIND_IDLE)
        see_idle(source_of(r, e->src), e);
}

struct by_worth {
    int64_t less_idle, less_long, name;
};

static void choose_names(struct remains_of_source *s)
{
    struct sorter *sorter = sorter_new();
    int64_t left = 2 * s->work + SPARE_SPANS;

    for (int64_t name = 0; name < s->sums.end; name++) {
        struct scope_sum *sum = sum_at(s, name);
        sum->is_kept = sum->is_fence || sum->loads_data || sum->is_fallback || !sum->calls ||
                       percent(sum->idle_ns, s->idle_ns) >= KEPT_FROM_IDLE_PCT;
        if (!sum->is_kept)
            sorter_add(sorter,
                       KEY(-(sum->idle_ns / sum->calls), -(sum->total_ns / sum->calls), name),
                       NO_STR, NO_STR);
    }
    for (const struct item *item; (item = sorter_next(sorter));) {
        struct scope_sum *sum = sum_at(s, KEY_AS(struct by_worth, item->key).name);
        sum->is_kept = sum->calls <= left;
        left -= sum->is_kept ? sum->calls : 0;
    }
    sorter_free(sorter);
}

static void end_record(struct buf *line)
{
    if (!line->n)
        return;
    buf_char(line, ']');
    event_end(line);
    buf_add(output(), buf_str(line));
    line->n = 0;
}

static void write_dropped(struct remains_of_source *s, struct buf *line, struct buf *text)
{
    struct event record = event_of(KIND_SCOPES);

    record.src = s->src;
    for (int64_t name = 0; name < s->sums.end; name++) {
        if (sum_at(s, name)->is_kept)
            continue;
        const bool is_first = !line->n;
        if (is_first) {
            event_start(line, &record);
            put_key(line, F_DROPPED);
        }
        buf_char(line, is_first ? '[' : ',');
        buf_quoted(line, as_escaped(dictionary_text(&s->names, name, text)));
        if (line->n > RECORD_BYTES)
            end_record(line);
    }
    end_record(line);
}

static void start_spans(struct remains_of_source *s, const struct call *call, struct buf *line,
                        struct buf *text)
{
    const struct scope_sum sum = *sum_at(s, call->name);
    struct event record = event_of(KIND_SCOPES);
    struct thread thread;

    memcpy(&thread, dictionary_text(&s->threads, call->thread, text).p, sizeof thread);
    record.src = s->src;
    record.pid = thread.pid;
    record.tid = thread.tid;
    if (call->name != ANY_SCOPE)
        record.name = as_escaped(dictionary_text(&s->names, call->name, text));
    event_start(line, &record);
    if (sum.is_fence)
        put_word(line, F_SCOPE, "fence");
    put_flag(line, F_LOADS_DATA, sum.loads_data);
    put_flag(line, F_FALLBACK, sum.is_fallback);
}

static void write_spans(struct remains_of_source *s, struct buf *line, struct buf *text)
{
    struct sorter *sorter = sorter_new();
    struct call last = {0};
    int64_t last_ts = NONE;

    for (int64_t i = 0; i < s->calls.end; i++) {
        const struct call call = *ARRAY_GET(struct call, &s->calls, i);
        if (ARRAY_GET(struct scope_sum, &s->sums, call.name)->is_kept)
            sorter_add(sorter, KEY(call.name, call.thread, call.ts), BYTES(call), NO_STR);
    }
    array_free(&s->calls);
    for (const struct item *item; (item = sorter_next(sorter));) {
        const struct call *call = item->data;
        if (call->name != last.name || call->thread != last.thread || line->n > RECORD_BYTES)
            end_record(line);
        if (!line->n) {
            start_spans(s, call, line, text);
            last_ts = NONE;
        }
        put_span(line, &last_ts, call->ts, call->end);
        last = *call;
    }
    end_record(line);
    sorter_free(sorter);
}

void remains_write(struct remains *r)
{
    struct buf line = {0};

    map_each (struct remains_of_source, s, &r->sources) {
        choose_names(s);
        write_dropped(s, &line, &r->text);
        write_spans(s, &line, &r->text);
        dictionary_free(&s->names);
        dictionary_free(&s->threads);
        array_free(&s->sums);
        array_free(&s->covered);
    }
    map_free(&r->sources);
    buf_free(&r->text);
    buf_free(&line);
    r->recent = NULL;
}
