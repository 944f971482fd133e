/* Goes along the path and the host's scopes together, to tell what each stretch was spent on. */
#include "path.h"

#include "analysis/scopes.h"

/* The innermost scope has the time. A loader, or an operator that is work, names all inside it. */
struct open_scope {
    int64_t own, naming;
};

struct thread_scopes {
    struct innermost innermost;
    VEC(struct open_scope) open; /* by depth */
};

struct source_scopes {
    int64_t next;                  /* the first scope that is not open yet */
    struct thread_scopes *threads; /* by group; NULL until the path comes to the source's host */
};

/* A record that the next may still extend. */
struct piece {
    struct buf head, next_head;
    int64_t from, to;
    enum cause cause;
};

struct writer {
    struct graph *graph;
    struct source_scopes *sources;
    struct array critical;
    struct piece piece;
    struct buf raw, name;
};

static void flush(struct piece *p)
{
    if (!p->head.n)
        return;
    struct buf *out = output();
    buf_add(out, buf_str(&p->head));
    put_word(out, F_CAUSE, cause_name(p->cause));
    put_int(out, F_FIRST_TS, p->from);
    put_int(out, F_CRITICAL_NS, p->to - p->from);
    event_end(out);
}

static void add_piece(struct writer *w, struct event *record, struct str raw_name, struct stretch s,
                      int64_t line)
{
    const int64_t nothing = 0;
    struct piece *p = &w->piece;
    buf_escape(buf_clear(&w->name), raw_name);
    record->name = raw_name.n ? as_escaped(buf_str(&w->name)) : NO_ESCAPED;
    event_start(buf_clear(&p->next_head), record);
    if ((s.cause < CAUSE_HOST && s.thread == NO_THREAD) || s.cause != p->cause ||
        !str_equal(buf_str(&p->head), buf_str(&p->next_head))) {
        flush(p);
        buf_set(&p->head, buf_str(&p->next_head));
        p->from = s.from;
        p->cause = s.cause;
    }
    p->to = s.to;
    while (w->critical.end <= line)
        ARRAY_PUSH(&w->critical, nothing);
    if (line != NONE)
        *ARRAY_EDIT(int64_t, &w->critical, line) += s.to - s.from;
}

static const char *latency_name(enum edge_kind edge)
{
    return edge == EDGE_LAUNCH        ? "(from a launch to its work)"
           : edge == EDGE_STREAM_WAIT ? "(from one stream to another)"
                                      : "(from work to the next)";
}

static void write_on_device(struct writer *w, struct stretch s)
{
    struct graph_source *source = source_at(w->graph, s.source);
    const struct work work = *work_at(&source->activity, s.work);
    const struct work_detail detail = *detail_at(source, s.work);
    struct event record = event_of(KIND_PATH);
    record.src = source->activity.src;
    if (!detail.is_on_host) {
        record.device = stream_at(&source->activity, work.stream)->device;
        record.stream = stream_at(&source->activity, work.stream)->number;
    } else if (work.thread != NO_THREAD) {
        record.pid = thread_at(&source->activity, work.thread)->pid;
        record.tid = thread_at(&source->activity, work.thread)->tid;
    }
    add_piece(w, &record,
              s.cause == CAUSE_LAUNCH ? str_of(latency_name(s.edge))
                                      : graph_value(w->graph, detail.description, 0, &w->raw),
              s, s.cause < CAUSE_HOST ? detail.line : NONE);
}

static void write_in_scope(struct writer *w, struct stretch s, const struct open_scope *open)
{
    struct graph_source *source = source_at(w->graph, s.source);
    const struct host_thread *thread = thread_at(&source->activity, s.thread);
    struct event record = event_of(KIND_PATH);
    record.src = source->activity.src;
    record.pid = thread->pid;
    record.tid = thread->tid;
    if (!open) {
        add_piece(w, &record,
                  str_of(s.edge == EDGE_NOT_BEFORE ? "(before the thread's first traced call)"
                                                   : NO_SCOPE),
                  s, NONE);
        return;
    }
    const struct graph_scope own = *scope_at(source, open->own),
                             naming = *scope_at(source, open->naming);
    record.tid = or_else(own.tid, record.tid);
    s.cause =
        s.cause == CAUSE_HOST && naming.description != NO_DESCRIPTION ? CAUSE_COMPUTE : s.cause;
    add_piece(w, &record, graph_scope_names(w->graph, naming.name, &w->raw).summed, s, own.line);
}

/* Writes as much of the stretch as lies before `until`, if it is on this thread. */
static void advance(struct writer *w, struct thread_scopes *t, int64_t until,
                    const struct stretch *s)
{
    for (struct scope_stretch part; innermost_next(&t->innermost, until, &part);) {
        if (!s || part.to <= s->from)
            continue;
        struct stretch piece = *s;
        piece.from = max64(part.from, s->from);
        piece.to = part.to;
        write_in_scope(w, piece, part.depth ? &t->open.at[part.depth - 1] : NULL);
    }
}

static void open_scope(struct graph_source *source, struct thread_scopes *t, int64_t index)
{
    const size_t depth = innermost_open(&t->innermost, scope_at(source, index)->end);
    const int64_t outer = depth > 1 ? t->open.at[depth - 2].naming : NONE;
    const bool outer_names =
        outer != NONE && (scope_at(source, outer)->loads_data ||
                          scope_at(source, outer)->description != NO_DESCRIPTION);
    t->open.n = depth - 1;
    vec_push(&t->open, (struct open_scope){index, outer_names ? outer : index});
}

static void write_on_thread(struct writer *w, struct stretch s)
{
    struct graph_source *source = source_at(w->graph, s.source);
    struct source_scopes *scopes = &w->sources[s.source];
    const size_t threads = source->activity.threads.values.n;
    if (!scopes->threads) {
        scopes->threads = xzalloc(threads * sizeof *scopes->threads);
        for (size_t i = 0; i < threads; i++)
            scopes->threads[i].innermost.now = -TIME_LIMIT;
    }
    for (; scopes->next < source->scopes.end && scope_at(source, scopes->next)->ts < s.to;
         scopes->next++) {
        const struct graph_scope scope = *scope_at(source, scopes->next);
        const int32_t group = scope.sort <= SCOPE_STEP
                                  ? thread_index(graph_group(source, scope.pid, scope.tid))
                                  : NO_THREAD;
        if (group == NO_THREAD)
            continue;
        advance(w, &scopes->threads[group], scope.ts, group == s.thread ? &s : NULL);
        open_scope(source, &scopes->threads[group], scopes->next);
    }
    advance(w, &scopes->threads[s.thread], s.to, &s);
}

static void free_writer(struct writer *w)
{
    map_each (const struct graph_source, source, &w->graph->sources) {
        struct thread_scopes *threads = w->sources[map_index(source)].threads;
        for (size_t i = 0; threads && i < source->activity.threads.values.n; i++) {
            free(threads[i].innermost.ends.at);
            free(threads[i].open.at);
        }
        free(threads);
    }
    free(w->sources);
    buf_free(&w->piece.head);
    buf_free(&w->piece.next_head);
    buf_free(&w->raw);
    buf_free(&w->name);
}

struct array path_write(struct graph *g, struct array *path)
{
    struct writer w = {g, .sources = xzalloc(g->sources.values.n * sizeof *w.sources)};
    for (int64_t i = path->end; i--;) {
        const struct stretch s = *ARRAY_GET(struct stretch, path, i);
        (s.thread == NO_THREAD ? write_on_device : write_on_thread)(&w, s);
    }
    flush(&w.piece);
    free_writer(&w);
    return w.critical;
}
