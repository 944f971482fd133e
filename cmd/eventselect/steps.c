#include "steps.h"

#include "base/diag.h"
#include "base/search.h"
#include "io/output.h"
#include "windows.h"

#include <inttypes.h>

/* When one run of adjacent steps took place on one source. */
struct run {
    struct span on_host, on_device;
    int64_t first_step, border; /* NONE once that is written */
};

/* Of the runs that start no later than this one, `run` ends last, at `reach`. */
struct reach {
    int64_t start, reach, run;
};

struct reaches {
    VEC(struct reach) by_start;
};

struct source {
    struct map runs; /* by their index among the wanted */
    struct reaches on_host, on_device;
    bool is_thinned;
};

struct loose_work {
    int64_t src, ts;
};

static const struct span nothing = {INT64_MAX, INT64_MIN};

struct step_choice step_choice_new(struct words uses)
{
    return (struct step_choice){.wanted = numbers_parse("step", uses),
                                .seen = nothing,
                                .sources = MAP_OF(struct source),
                                .loose = sorter_new()};
}

/* What starts as another ends is not in it. */
static void cover(struct span *span, int64_t start, int64_t length)
{
    if (start != NONE)
        *span = (struct span){min64(span->first, start),
                              max64(span->last, start + max64(or_else(length, 0) - 1, 0))};
}

static struct run *run_of(struct step_choice *c, int64_t src, int64_t index)
{
    struct source *source = map_intern(&c->sources, IDS(src), NULL);
    bool is_new;

    source->runs.value_size = sizeof(struct run);
    struct run *run = map_intern(&source->runs, IDS(index), &is_new);
    if (is_new)
        *run = (struct run){nothing, nothing, NONE, NONE};
    return run;
}

void step_choice_see(struct step_choice *c, const struct event *e)
{
    const bool works = is_work(e) || is_host_work(e);

    if (!c->wanted.n)
        return;
    step_times_see(&c->times, e);
    if (!works && !event_flag(e, F_MARKS_STEP))
        return;
    const int64_t step = event_int(e, F_STEP), index = numbers_span(&c->wanted, step);
    if (is_work(e) && step == NONE)
        sorter_add(c->loose, KEY(e->src, e->ts, 0), NO_STR, NO_STR);
    else if (works)
        cover(&c->seen, step, 1);
    if (index == NONE)
        return;
    struct run *run = run_of(c, e->src, index);
    cover(&run->on_host, selection_time(e),
          is_work(e) && event_has(e, F_LAUNCH_TS) ? event_time(e, F_LAUNCH_DUR) : e->dur);
    if (is_work(e))
        cover(&run->on_device, e->ts, 1);
    c->has_match |= works;
}

static _Noreturn void refuse(const struct step_choice *c, const struct stream *in)
{
    if (c->seen.first <= c->seen.last)
        die("no work is in those steps; the stream has steps %" PRId64 " to %" PRId64,
            c->seen.first, c->seen.last);
    die("no work has a step; %s", stream_applied(in, "flowlink")
                                      ? "name the marker with flowlink --step, or add findsteps"
                                      : "put flowlink first, or findsteps if there is no marker");
}

/* A step with no marker begins on the host too where the work before it ended. */
static void find_borders(struct step_choice *c)
{
    step_times_finish(&c->times);
    for (int64_t i = 0; i < c->times.rows.end; i++) {
        const struct step_time step = step_time_at(&c->times, i);
        const int64_t index = numbers_span(&c->wanted, step.step);
        struct run *run = index == NONE ? NULL : run_of(c, step.src, index);
        if (!run || run->first_step != NONE)
            continue;
        run->first_step = step.step;
        run->border = step.first_ts;
        if (step.host_ns == NONE)
            cover(&run->on_host, step.first_ts, 1);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct reach *a = left, *b = right;

    return a->start != b->start ? compare64(a->start, b->start) : compare64(a->run, b->run);
}

static void sort_reaches(struct reaches *r)
{
    vec_sort(&r->by_start, by_start);
    for (size_t i = 1; i < r->by_start.n; i++) {
        struct reach *own = &r->by_start.at[i];
        if (own[-1].reach >= own->reach)
            *own = (struct reach){own->start, own[-1].reach, own[-1].run};
    }
}

static int64_t run_at(const struct reaches *r, int64_t ts)
{
    int64_t after;

    SEARCH_FIRST(after, 0, r->by_start.n, r->by_start.at[after].start > ts);
    return after && r->by_start.at[after - 1].reach >= ts ? r->by_start.at[after - 1].run : NONE;
}

static void index_runs(struct source *source)
{
    map_each (const struct run, run, &source->runs) {
        int64_t index;
        memcpy(&index, map_key(run).p, sizeof index);
        vec_push(&source->on_host.by_start,
                 (struct reach){run->on_host.first, run->on_host.last, index});
        vec_push(&source->on_device.by_start,
                 (struct reach){run->on_device.first, run->on_device.last, index});
    }
    sort_reaches(&source->on_host);
    sort_reaches(&source->on_device);
}

void step_choice_settle(struct step_choice *c, const struct stream *in)
{
    if (c->wanted.n && !c->has_match)
        refuse(c, in);
    find_borders(c);
    map_each (struct source, source, &c->sources)
        index_runs(source);
    for (const struct item *item; (item = sorter_next(c->loose));) {
        const struct loose_work work = KEY_AS(struct loose_work, item->key);
        struct source *source = map_find(&c->sources, IDS(work.src));
        if (source && run_at(&source->on_device, work.ts) != NONE)
            source->is_thinned = true;
    }
}

int64_t step_choice_span(const struct step_choice *c, const struct event *e)
{
    if (!c->wanted.n)
        return 0;
    if (is_work(e))
        return numbers_span(&c->wanted, event_int(e, F_STEP));
    const struct source *source = map_find(&c->sources, IDS(e->src));
    return source ? run_at(&source->on_host, e->ts) : NONE;
}

void step_choice_keep_border(struct step_choice *c, int64_t src, int64_t index)
{
    struct run *run = c->wanted.n ? run_of(c, src, index) : NULL;
    struct event record = event_of(KIND_STEP);

    if (!run || run->border == NONE)
        return;
    record.src = src;
    struct buf *out = output();
    event_start(out, &record);
    put_int(out, F_STEP, run->first_step);
    put_int(out, F_FIRST_TS, run->border);
    event_end(out);
    run->border = NONE;
}

bool step_choice_thins(const struct step_choice *c, int64_t src)
{
    const struct source *source = map_find(&c->sources, IDS(src));

    return source && source->is_thinned;
}

void step_choice_free(struct step_choice *c)
{
    map_each (struct source, source, &c->sources) {
        map_free(&source->runs);
        free(source->on_host.by_start.at);
        free(source->on_device.by_start.at);
    }
    map_free(&c->sources);
    sorter_free(c->loose);
    step_times_free(&c->times);
    free(c->wanted.at);
}
