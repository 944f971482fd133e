/* Takes from a stream what the graph is made of: work, waits and host scopes. */
#include "analysis/graph/build.h"

#include "analysis/roof.h"
#include "analysis/scope_spans.h"
#include "analysis/scopes.h"
#include "base/search.h"

enum { MOST_SOURCES = 1 << 16 };

void graph_start(struct graph *g, const struct stream *in, bool keeps_scopes)
{
    *g = (struct graph){in,
                        keeps_scopes,
                        MAP_OF(struct graph_source),
                        .members = sorter_new(),
                        .unlinked_calls = sorter_new(),
                        .last_point = NONE};
}

static struct graph_source *source_of(struct graph *g, int64_t src)
{
    bool is_new = false;
    if (!g->recent || g->recent->activity.src != src)
        g->recent = map_intern(&g->sources, IDS(src), &is_new);
    if (is_new) {
        *g->recent = (struct graph_source){.first_step = NONE, .last_host_work = NONE};
        activity_start(&g->recent->activity, src);
    }
    return g->recent;
}

int64_t graph_work_in_line(struct graph_source *s, int64_t line)
{
    int64_t work;
    SEARCH_FIRST(work, 0, s->details.end, detail_at(s, work)->line >= line);
    return work;
}

static void see_work(struct graph *g, struct graph_source *s, const struct event *e, int64_t line)
{
    const int64_t id = event_int(e, F_WORK_ID), step = is_work(e) ? event_int(e, F_STEP) : NONE;
    const int64_t work = activity_add_work(&s->activity, e, or_else(id, s->activity.work.end));
    const struct work_detail detail = {step,
                                       line,
                                       event_time(e, F_LAUNCH_TS),
                                       event_time(e, F_WAIT_NS),
                                       work,
                                       graph_describe(g, e),
                                       (float)roof_share(e),
                                       step != NONE,
                                       !is_work(e)};
    ARRAY_PUSH(&s->details, detail);
    s->has_work_ids |= id != NONE;
    g->is_folded |= event_has(e, F_MERGED);
    g->untimed += e->ts == NONE;
    if (e->class == CLASS_COMM && !work_at(&s->activity, work)->is_suspect)
        collective_see(g, s, e, work);
}

/* Of two scopes with one span, a fence is the inner, whichever line or record comes first. */
static int64_t depth_order(const struct graph_scope *scope)
{
    return scope->sort == SCOPE_FENCE;
}

static void add_scope(struct graph_source *s, struct graph_scope scope)
{
    const struct graph_scope *last = s->scopes.end ? scope_at(s, s->scopes.end - 1) : NULL;
    s->are_scopes_unsorted |=
        last && (last->ts != scope.ts     ? last->ts > scope.ts
                 : last->end != scope.end ? last->end < scope.end
                                          : depth_order(last) > depth_order(&scope));
    ARRAY_PUSH(&s->scopes, scope);
}

static enum scope_sort sort_of(const struct event *e)
{
    if (e->kind == KIND_FENCE)
        return is_host_scope(e) ? SCOPE_FENCE : SCOPE_BLOCKING_COPY;
    if (e->kind == KIND_OTHER)
        return SCOPE_STALL;
    return e->kind == KIND_MARK                                   ? SCOPE_MARK
           : e->kind == KIND_RANGE && event_flag(e, F_MARKS_STEP) ? SCOPE_STEP
                                                                  : SCOPE_PLAIN;
}

static void see_scope(struct graph *g, struct graph_source *s, const struct event *e, int64_t line)
{
    const enum scope_sort sort = sort_of(e);
    const bool is_work_itself = e->class == CLASS_COMPUTE;
    if (sort == SCOPE_STEP || (sort == SCOPE_MARK && event_flag(e, F_MARKS_STEP)))
        s->first_step = min64(or_else(s->first_step, e->ts), e->ts);
    if (!g->keeps_scopes && !is_work_itself && sort != SCOPE_STEP && sort != SCOPE_STALL)
        return;
    struct host_thread *thread =
        is_work_itself ? activity_thread(&s->activity, e->pid, e->tid) : NULL;
    if (thread)
        thread->launches++;
    const bool is_of_process = e->kind == KIND_RANGE && event_is(e, F_SCOPE, "process");
    add_scope(s, (struct graph_scope){e->ts, event_end_ts(e), e->pid, is_of_process ? NONE : e->tid,
                                      line, graph_name_scope(g, e->name, scope_name(e)),
                                      is_work_itself ? graph_describe(g, e) : NO_DESCRIPTION,
                                      (uint8_t)sort,
                                      e->kind != KIND_API && event_flag(e, F_LOADS_DATA)});
}

/* What hostopfilter has kept of the scopes that it dropped. */
static void see_scope_spans(struct graph *g, struct graph_source *s, const struct event *record)
{
    /* A record with no name has the time in any scope. */
    const struct escaped own = record->name.p ? record->name : as_escaped(str_of(""));

    for (struct str names = event_json(record, F_DROPPED), name; element_next(&names, &name);) {
        const int32_t index = graph_name_scope(g, unquoted(name), unquoted(name));
        ARRAY_PUSH(&s->dropped, index);
    }
    if (!event_has(record, F_SPANS) || !g->keeps_scopes)
        return;
    struct graph_scope scope = {.pid = record->pid,
                                .tid = record->tid,
                                .line = NONE,
                                .name = graph_name_scope(g, own, own),
                                .description = NO_DESCRIPTION,
                                .sort =
                                    event_is(record, F_SCOPE, "fence") ? SCOPE_FENCE : SCOPE_PLAIN,
                                .loads_data = event_flag(record, F_LOADS_DATA)};

    for (struct span_reader spans = spans_of(record); spans_next(&spans, &scope.ts, &scope.end);)
        add_scope(s, scope);
}

/* Where flowlink has not written a source's waits, they are found here, from the same events. */
static void keep_call(struct graph *g, const struct graph_source *s, const struct event *e)
{
    g->has_calls |= e->kind == KIND_API && or_else(e->corr, 0);
    if (!s->has_work_ids && call_log_wants(e) &&
        (e->kind == KIND_FENCE || stream_applied(g->in, "flowlink")) &&
        !event_flag(catalog_source(stream_catalog(g->in), e->src), F_HAS_WAITS))
        sorter_add(g->unlinked_calls, KEY((int64_t)map_index(s), e->ts, -event_dur(e)), NO_STR,
                   e->line);
}

void graph_see(struct graph *g, const struct event *e, int64_t line)
{
    g->segment += e->kind == KIND_BEGIN;
    if (e->kind == KIND_WAIT)
        wait_read(&source_of(g, e->src)->activity, e);
    else if (e->kind == KIND_SCOPES)
        see_scope_spans(g, source_of(g, e->src), e);
    if (e->kind > KIND_MARK && e->kind != KIND_OTHER)
        return;
    if (g->sources.values.n > MOST_SOURCES)
        return;
    struct graph_source *s = source_of(g, e->src);
    if (is_queued_work(e))
        see_work(g, s, e, line);
    if (is_work(e)) {
        health_see(&g->health, stream_catalog(g->in), e);
    } else if (e->ts != NONE) {
        keep_call(g, s, e);
        if (e->kind == KIND_MARK ||
            (e->dur != NONE && (e->kind != KIND_OTHER || event_flag(e, F_OVERHEAD))))
            see_scope(g, s, e, line);
    }
}

static void sort_scopes(struct graph_source *s)
{
    struct sorter *sorter = sorter_new();
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        sorter_add(sorter, KEY(scope.ts, -scope.end, depth_order(&scope)), BYTES(scope), NO_STR);
    }
    array_free(&s->scopes);
    for (const struct item *item; (item = sorter_next(sorter));)
        array_push(&s->scopes, item->data, sizeof(struct graph_scope));
    sorter_free(sorter);
}

struct call_order {
    int64_t source;
};

static void find_waits(struct graph *g, struct graph_source *s, const struct event *source)
{
    struct activity *a = &s->activity;
    struct call_log log = {0};
    struct event e = {0};
    for (const struct item *item;
         (item = sorter_peek(g->unlinked_calls)) &&
         KEY_AS(struct call_order, item->key).source == (int64_t)map_index(s);
         sorter_next(g->unlinked_calls))
        if (!s->has_work_ids && event_parse(&e, item->text))
            call_log_see(&log, a, &e);
    event_free(&e);
    activity_finish(a, source);
    if (s->has_work_ids || a->waits.end) {
        call_log_free(&log);
        waits_resolve(a);
        activity_settle_threads(a);
    } else {
        waits_infer(a, &log);
    }
}

/* A profiler may start on the device before it does on the host, which then seems to be idle. */
static int64_t late_host_start(struct graph_source *s, int64_t first_ts)
{
    struct activity *a = &s->activity;
    int64_t first_launch = INT64_MAX;
    for (int64_t rank = 0; a->unlinked && rank < a->by_start.end; rank++)
        first_launch =
            min64(first_launch, or_else(work_at(a, work_by_start(a, rank))->launch_ts, INT64_MAX));
    return s->first_step == NONE && first_ts < first_launch && first_launch != INT64_MAX
               ? first_launch
               : NONE;
}

/* Returns the source's first launch or work. */
static int64_t finish_source(struct graph *g, struct graph_source *s)
{
    const struct event *source = catalog_source(stream_catalog(g->in), s->activity.src);
    struct activity *a = &s->activity;
    int64_t first = INT64_MAX;
    s->is_host_only = event_flag(source, F_HOST_ONLY);
    if (s->are_scopes_unsorted)
        sort_scopes(s);
    find_waits(g, s, source);
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank);
        const struct work *w = work_at(a, work);
        if (s->is_host_only || !detail_at(s, work)->is_on_host)
            first = min64(first, min64(w->ts, or_else(w->launch_ts, w->ts)));
    }
    for (int64_t i = 0; s->is_host_only && i < s->scopes.end; i++) {
        const struct graph_scope *scope = scope_at(s, i);
        if (scope->description == NO_DESCRIPTION)
            continue;
        first = min64(first, scope->ts);
        if (s->last_host_work == NONE || scope->end > scope_at(s, s->last_host_work)->end)
            s->last_host_work = i;
    }
    for (int64_t i = 0; i < a->waits.end; i++)
        s->guessed_waits += ARRAY_GET(struct wait, &a->waits, i)->evidence == WAIT_GUESSED;
    if (a->is_too_large)
        g->obstacle =
            "a source has more than 65,536 threads or streams; pick some with eventselect";
    s->host_start = late_host_start(s, first);
    g->work += a->by_start.end;
    return first;
}

void graph_finish(struct graph *g, struct step_times *steps)
{
    int64_t first_step = INT64_MAX, first_launch = INT64_MAX;
    map_each (struct graph_source, s, &g->sources) {
        first_launch = min64(first_launch, finish_source(g, s));
        first_step = min64(first_step, or_else(s->first_step, INT64_MAX));
    }
    g->start = first_step != INT64_MAX && steps->rows.end ? first_step : first_launch;
    g->origin = min64(g->start, first_launch);
    g->recorded_step_ns = steps->all.median_ns;
    graph_place_steps(g, steps);
    if (g->sources.values.n > MOST_SOURCES)
        g->obstacle = "the stream has more than 65,536 sources; pick some with eventselect";
    else if (g->was_merged_apart)
        g->obstacle = "the streams were merged apart, so their collectives are not matched with "
                      "each other; put them through one mergedevices";
}

bool graph_lacks_links(const struct graph *g)
{
    return g->has_calls && g->work && !g->health.launched && !stream_applied(g->in, "flowlink");
}

void graph_free(struct graph *g)
{
    map_each (struct graph_source, s, &g->sources) {
        activity_free(&s->activity);
        array_free(&s->details);
        array_free(&s->scopes);
        array_free(&s->steps);
        array_free(&s->dropped);
        free(s->chains);
    }
    vec_each (struct graph_key, key, &g->keys) {
        free(key->list);
        grouping_free(&key->grouping);
    }
    free(g->keys.at);
    map_free(&g->sources);
    health_free(&g->health);
    dictionary_free(&g->descriptions);
    dictionary_free(&g->scope_names);
    sorter_free(g->members);
    sorter_free(g->unlinked_calls);
    buf_free(&g->text);
    array_free(&g->points);
    array_free(&g->edges);
    array_free(&g->order);
}
