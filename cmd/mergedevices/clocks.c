#include "clocks.h"

#include "stream/stream.h"

/* A source's events on the time line that its origin implies. */
struct extent {
    struct clock *clock;
    struct str clock_name;
    int64_t origin, first, last;
    size_t family; /* the index of the earliest extent on the same clock */
};

static int64_t origin_of(const struct catalog *catalog, int64_t src)
{
    const int64_t origin = or_else(event_int(catalog_source(catalog, src), F_ORIGIN), 0);
    if (origin <= -TIME_LIMIT || origin >= 2 * TIME_LIMIT)
        die("source %" PRId64 " has an origin past the limit of 2^62 ns; correct its source record",
            src);
    return origin;
}

struct clocks clocks_new(void)
{
    return (struct clocks){.all = MAP_OF(struct clock), .origin = NONE};
}

void clock_forget_correction(struct clock *clock)
{
    clock->reference = clock;
    clock->correction = 0;
    clock->residual = clock->evidence = NONE;
    clock->disagrees = false;
}

struct clock *clock_of(struct clocks *c, int64_t src)
{
    bool is_new = false;
    if (!c->recent || c->recent->src != src)
        c->recent = map_intern(&c->all, IDS(src), &is_new);
    if (is_new) {
        *c->recent = (struct clock){.src = src,
                                    .first = NONE,
                                    .last = NONE,
                                    .last_call = NONE,
                                    .last_fence = NONE,
                                    .capture_start = TIME_LIMIT};
        clock_forget_correction(c->recent);
    }
    return c->recent;
}

struct clock *clocks_see(struct clocks *c, const struct catalog *catalog, const struct event *e)
{
    struct clock *clock = clock_of(c, e->src);
    if (clock->first == NONE) {
        const int64_t origin = origin_of(catalog, e->src);
        c->origin = or_else(c->origin, origin);
        clock->guess = is_time(origin - c->origin) ? origin - c->origin : 0;
        clock->first = e->ts;
    }
    clock->first = min64(clock->first, e->ts);
    clock->last = max64(clock->last, e->ts + event_dur(e));
    if (e->kind != KIND_OP && e->kind != KIND_API && e->kind != KIND_FENCE)
        clock->capture_start = min64(clock->capture_start, e->ts);
    if (e->kind == KIND_FENCE)
        clock->last_fence = max64(clock->last_fence, e->ts);
    else if ((e->kind == KIND_API || e->kind == KIND_RANGE) && or_else(e->corr, 0))
        clock->last_call = max64(clock->last_call, e->ts);
    return clock;
}

static int by_clock_then_start(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;
    if (a->clock->run != b->clock->run)
        return a->clock->run < b->clock->run ? -1 : 1;
    if (!str_equal(a->clock_name, b->clock_name))
        return str_hash(a->clock_name, 0) < str_hash(b->clock_name, 0) ? -1 : 1;
    return a->first != b->first ? compare64(a->first, b->first)
                                : compare64(a->clock->src, b->clock->src);
}

/*
 * The sources of a run share a clock, unless they name different ones or lie more than an hour
 * apart. Returns the most clocks that one run has.
 */
static size_t find_families(struct extent *extents, size_t count)
{
    size_t most = 0, in_run = 0, family = 0;
    int64_t reach = NONE;
    qsort(extents, count, sizeof *extents, by_clock_then_start);
    for (size_t i = 0; i < count; i++) {
        const bool is_new_run = !i || extents[i].clock->run != extents[family].clock->run;
        if (is_new_run || !str_equal(extents[i].clock_name, extents[family].clock_name) ||
            extents[i].first - HOUR_NS > reach) {
            family = i;
            in_run = is_new_run ? 1 : in_run + 1;
            most = in_run > most ? in_run : most;
            reach = NONE;
        }
        extents[i].family = extents[i].clock->family = family;
        reach = max64(reach, extents[i].last);
    }
    return most;
}

static void set_shifts(struct clocks *c, const struct extent *extents, size_t count)
{
    const struct extent *lowest = extents;
    for (size_t i = 0; i < count; i++)
        if (extents[i].clock->src < lowest->clock->src)
            lowest = &extents[i];
    c->origin = lowest->origin;
    c->name = lowest->clock_name.p ? str_copy(lowest->clock_name) : NULL;
    for (size_t i = 0; i < count; i++)
        if (extents[i].family == lowest->family)
            c->origin = min64(c->origin, extents[i].origin);
    const int64_t start = extents[lowest->family].first - c->origin;
    for (size_t i = 0; i < count; i++) {
        struct clock *clock = extents[i].clock;
        clock->shift = start + (extents[i].origin - extents[extents[i].family].first);
        clock->capture_start += clock->shift;
    }
}

static void read_sources(struct clocks *c, const struct catalog *catalog)
{
    struct map ranks = MAP_OF(char);
    int64_t world_size = 0;
    c->in_doubt = c->will_align;
    map_each (struct clock, clock, &c->all) {
        const struct event *source = catalog_source(catalog, clock->src);
        const struct str run = event_json(source, F_RUN);
        clock->rank = event_int(source, F_RANK);
        clock->run = run.p ? str_hash(run, 0) | 1 : 0;
        clock->is_estimated = event_flag(source, F_LAUNCH_ESTIMATED);
        clock->disagreed = event_flag(source, F_CLOCKS_DISAGREE);
        c->in_doubt |= clock->disagreed;
        if (clock->rank != NONE) {
            map_intern(&ranks, IDS(clock->rank), NULL);
            world_size = max64(world_size, event_int(source, F_WORLD_SIZE));
        }
    }
    c->lacks_ranks = world_size > (int64_t)ranks.values.n;
    map_free(&ranks);
}

void clocks_settle(struct clocks *c, const struct catalog *catalog)
{
    VEC(struct extent) extents = {0};
    read_sources(c, catalog);
    map_each (struct clock, clock, &c->all) {
        const int64_t origin = origin_of(catalog, clock->src);
        if (clock->first != NONE)
            vec_push(&extents,
                     (struct extent){
                         clock, event_string(catalog_source(catalog, clock->src), F_CLOCK).bytes,
                         origin, origin + clock->first, origin + min64(clock->last, TIME_LIMIT),
                         0});
    }
    if (extents.n) {
        const size_t families = find_families(extents.at, extents.n);
        if (families > 1)
            warning("the sources are on %zu unrelated clocks, so they were started together%s",
                    families,
                    c->will_align ? "" : "; if they ran as one job, add --align collectives");
        c->in_doubt |= families > 1;
        set_shifts(c, extents.at, extents.n);
    }
    free(extents.at);
}

void clock_make_own_run(struct clock *clock)
{
    if (clock->run)
        return;
    clock->run = 2 * (clock->family + 1);
    clock->is_own_run = true;
}

bool clocks_may_differ(const struct clocks *c, const struct clock *a, const struct clock *b)
{
    return c->in_doubt && a->reference != b->reference &&
           (a->family != b->family || a->disagreed || b->disagreed);
}

bool clocks_guessed_right(const struct clocks *c)
{
    int64_t error = NONE;
    map_each (const struct clock, clock, &c->all) {
        if (clock->first == NONE)
            continue;
        error = or_else(error, clock->shift - clock->guess);
        if (error != clock->shift - clock->guess)
            return false;
    }
    return true;
}

void shift_times(struct event *e, int64_t shift, struct buf *scratch)
{
    scratch->n = 0;
    if (e->ts != NONE)
        e->ts += shift;
    vec_each (const struct member, field, &e->fields) {
        const int64_t time = member_time(field);
        if (time != NONE) {
            put_escaped_key(scratch, field->key);
            buf_int(scratch, time + shift);
        }
    }
    event_patch(e, buf_str(scratch));
}

/* With the last call and fence, flowlink knows when to stop waiting for more. */
static void describe_source(struct buf *patch, const struct clocks *c, const struct clock *clock)
{
    buf_printf(patch, ",\"" F_ORIGIN "\":\"%" PRId64 "\"", c->origin);
    put_null(patch, F_CLOCK);
    put_escaped(patch, F_CLOCK, as_escaped(str_of(c->name)));
    if (c->will_align && is_tied(clock)) {
        put_int(patch, F_OFFSET_NS, clock->correction);
        put_int(patch, F_RESIDUAL_NS, clock->residual);
        put_int(patch, F_ALIGNED_ON, clock->evidence);
    }
    if (clock->is_own_run)
        buf_printf(patch, ",\"" F_RUN "\":\"clock %zu\"", clock->family);
    put_null(patch, F_LONE_COLLECTIVES);
    put_int(patch, F_LONE_COLLECTIVES, clock->lone_collectives ? clock->lone_collectives : NONE);
    put_null(patch, F_CLOCKS_DISAGREE);
    put_flag(patch, F_CLOCKS_DISAGREE, clock->disagrees || clock->is_adrift);
    if (clock->first == NONE)
        return;
    put_int(patch, F_CALLS_UNTIL_TS, or_else(clock->last_call, clock->first) + clock->shift);
    put_int(patch, F_FENCES_UNTIL_TS, or_else(clock->last_fence, clock->first) + clock->shift);
}

void clocks_write_records(struct clocks *c, const struct catalog *catalog)
{
    struct event copy = {0};
    struct buf patch = {0}, shifted = {0};
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++) {
        const struct clock *clock = clock_of(c, record->src);
        buf_clear(&patch);
        if (record->kind == KIND_SOURCE && c->origin != NONE)
            describe_source(&patch, c, clock);
        event_parse(&copy, record->line);
        shift_times(&copy, clock->shift, &shifted);
        event_patch(&copy, buf_str(&patch));
        event_write(output(), &copy);
    }
    /* A source that came without a record needs one, if something is wrong with it. */
    map_each (const struct clock, clock, &c->all) {
        if (catalog_source(catalog, clock->src)->kind == KIND_SOURCE || c->origin == NONE ||
            !(clock->disagrees || clock->is_adrift || clock->lone_collectives))
            continue;
        buf_printf(buf_clear(&shifted), "{\"kind\":\"source\",\"src\":%" PRId64 "}", clock->src);
        event_parse(&copy, buf_str(&shifted));
        describe_source(buf_clear(&patch), c, clock);
        event_patch(&copy, buf_str(&patch));
        event_write(output(), &copy);
    }
    event_free(&copy);
    buf_free(&patch);
    buf_free(&shifted);
}

void clocks_free(struct clocks *c)
{
    map_free(&c->all);
    free(c->name);
}
