/* From Flex's counters to times, collectives and samples. Of the host's times, the end is true. */
#include "base/diag.h"
#include "flex.h"

/* Charge counts in 1/512 at 12 V. The card cannot draw more than the limit. */
#define MICROJOULES_PER_COUNT (12.0 / 512)
#define PLAUSIBLE_WATTS 100.0

enum { SHORTEST_READING_NS = 100, GENERATION_SIZE = 1 << 13 };
enum series { CONCURRENCY, POWER };

struct by_series {
    int64_t series, ts;
};

struct by_source {
    int64_t src, ts;
};

const char *const flex_counter_names[FLEX_COUNTERS] = {"TS1", "TS2", "TS3", "TS4", "TS5"};

/* One round of a collective on this rank. Its last transfer ends when all the ranks' last do. */
struct collective {
    uint64_t first_name;
    int64_t first_start, round;
    struct event last;
    struct buf name, extra;
};

struct rank {
    struct source *source;
    double mhz;
    int64_t number;
    double epoch; /* the host time at which the counter was last 0 before the first event */
    struct map collectives, older; /* by name: those met lately, and the generation before */
    struct sorter *readings;
    struct buf extra;
};

static int64_t ns_of(const struct rank *r, int64_t cycles)
{
    return rounded((double)cycles * 1000 / r->mhz);
}

static int64_t nearest_wraps(double cycles)
{
    return (int64_t)fmin(fmax(round(cycles / (double)COUNTER_WRAP), 0), 1e6);
}

/* The host's times are coarse, but good enough to count the wraps that the counters cannot show. */
static void unwrap(struct rank *r, struct flex_event *e)
{
    const int64_t first = flex_first_counter(e), last = flex_last_counter(e);
    const double since_start = (double)(e->host_start - r->source->first_ns);
    if (isnan(r->epoch))
        r->epoch = since_start - (double)first * 1000 / r->mhz;
    const int64_t before = nearest_wraps((since_start - r->epoch) * r->mhz / 1000 - (double)first);
    const int64_t inside = nearest_wraps((double)(e->host_end - e->host_start) * r->mhz / 1000 -
                                         (double)(last - first));
    for (size_t i = 0; i < FLEX_COUNTERS; i++)
        e->counters[i] +=
            (before + (i > (e->phase == WHOLE ? 0 : e->phase) ? inside : 0)) * COUNTER_WRAP;
}

static void put_args(struct buf *b, const struct flex_event *e, struct str attributes)
{
    put_json(b, F_ARGS, str_head(attributes, attributes.n - 1));
    for (size_t i = 0; i < FLEX_COUNTERS; i++)
        put_int(b, flex_counter_names[i], e->counters[i]);
    buf_char(b, '}');
}

static void emit_transfer(struct rank *r, struct collective *c, bool is_last)
{
    if (!c->last.name.p)
        return;
    put_escaped(buf_clear(&r->extra), F_MATCH, is_last ? as_escaped(map_key(c)) : escaped_of(""));
    buf_add(&r->extra, buf_str(&c->extra));
    source_emit(r->source, c->last, buf_str(&r->extra));
    c->last.name = NO_ESCAPED;
}

/* A send and a receive belong together by their sync tag and the receiver's rank. */
static void emit_flow(struct rank *r, const struct event *transfer, struct str attributes,
                      int64_t round)
{
    const struct str type = member_string(attributes, "Type").bytes;
    const struct escaped tag = escaped_before(escaped_after(transfer->name, "[sync="), "]");
    const bool receives = str_is(type, "WDone Barrier");
    const int64_t receiver = receives ? r->number : member_int(attributes, "Peer");
    if (!tag.n || receiver == NONE ||
        (!receives && !str_is(type, "SingleCast") && !str_is(type, "MultiCast XSEG")))
        return;
    struct event flow = event_of(KIND_FLOW);
    flow.ts = transfer->ts + (receives ? max64(transfer->dur - 1, 0) : 0);
    flow.device = 0;
    flow.stream = transfer->stream;
    flow.name = tag;
    put_word(buf_clear(&r->extra), F_CAT, "comm");
    put_key(&r->extra, F_FLOW);
    buf_printf(&r->extra, "\"%.*s>%" PRId64 "#%" PRId64 "\"", (int)tag.n, tag.p, receiver, round);
    put_word(&r->extra, F_PHASE, receives ? "end" : "start");
    source_emit(r->source, flow, buf_str(&r->extra));
}

static void end_collectives(struct rank *r, struct map *generation)
{
    map_each (struct collective, c, generation) {
        emit_transfer(r, c, true);
        buf_free(&c->name);
        buf_free(&c->extra);
    }
    map_free(generation);
}

/* A collective is taken to be over once a whole generation of others has passed without it. */
static struct collective *collective_named(struct rank *r, struct escaped group)
{
    bool is_new;
    struct collective *c = map_intern(&r->collectives, group.bytes, &is_new),
                      *earlier = is_new ? map_find(&r->older, group.bytes) : NULL;
    if (earlier) {
        *c = *earlier;
        *earlier = (struct collective){0};
    }
    return c;
}

static void start_generation(struct rank *r)
{
    end_collectives(r, &r->older);
    r->older = r->collectives;
    r->collectives = MAP_OF(struct collective);
}

/* Holds back whichever transfer of the round ends last so far. */
static void take_transfer(struct rank *r, struct event e, struct escaped group,
                          struct str attributes)
{
    struct collective *c = collective_named(r, group), now = {.last = e, .extra = r->extra};
    const uint64_t name = str_hash(e.name.bytes, 0);
    r->extra = (struct buf){0};
    if (!c->first_name || (name == c->first_name && e.ts != c->first_start)) {
        emit_transfer(r, c, true);
        c->first_name = name;
        c->first_start = e.ts;
        c->round++;
    }
    emit_flow(r, &e, attributes, c->round);
    if (c->last.name.p && e.ts + e.dur < c->last.ts + c->last.dur) {
        emit_transfer(r, &now, false);
    } else {
        emit_transfer(r, c, false);
        c->last = e;
        c->last.name = as_escaped(buf_set(&c->name, e.name.bytes));
        buf_set(&c->extra, buf_str(&now.extra));
    }
    buf_free(&now.extra);
}

static void note_readings(struct rank *r, const struct flex_event *from, const struct event *e)
{
    const int64_t rise = 1, fall = -1;
    if (from->phase == PREP) {
        sorter_add(r->readings, KEY(CONCURRENCY, e->ts, 0), BYTES(rise), NO_STR);
        sorter_add(r->readings, KEY(CONCURRENCY, e->ts + e->dur, 0), BYTES(fall), NO_STR);
    } else if (from->charge > 0 && e->dur > SHORTEST_READING_NS) {
        sorter_add(
            r->readings,
            KEY(POWER, from->host_end + ns_of(r, from->counters[3] - flex_last_counter(from)), 0),
            BYTES(from->charge), NO_STR);
    }
}

static void take_event(struct rank *r, const struct item *item)
{
    if (r->collectives.values.n == GENERATION_SIZE)
        start_generation(r);
    struct flex_event from = *(const struct flex_event *)item->data;
    const struct str attributes = str_from(item->text, from.name_length);
    const struct escaped group = member_string(attributes, "CollGroup");
    const bool is_dma = from.phase == DMA_IN || from.phase == DMA_OUT;
    struct event e = event_of(from.phase == EXEC ? KIND_KERNEL : is_dma ? KIND_COPY : KIND_OTHER);
    unwrap(r, &from);
    e.dur = ns_of(r, flex_last_counter(&from) - flex_first_counter(&from));
    if (!is_time(e.dur))
        e.dur = TIME_LIMIT;
    e.ts = from.host_end - e.dur;
    e.device = 0;
    e.stream = from.phase;
    e.name = stored_name(item->text, from.name_length);
    e.class = !is_work(&e) ? CLASS_NONE : is_dma && group.n ? CLASS_COMM : event_class(&e);
    note_readings(r, &from, &e);

    const int64_t bytes = or_else(member_int(attributes, "Bytes"), member_int(attributes, "bytes"));
    put_int(buf_clear(&r->extra), F_BYTES, is_dma ? bytes : NONE);
    put_escaped(&r->extra, F_COLLECTIVE, e.class == CLASS_COMM ? group : NO_ESCAPED);
    put_args(&r->extra, &from, attributes);
    if (e.class == CLASS_COMM)
        take_transfer(r, e, group, attributes);
    else
        source_emit(r->source, e, buf_str(&r->extra));
}

static void emit_sample(struct rank *r, const char *name, int64_t ts, int64_t dur, double value)
{
    struct event sample = event_of(KIND_SAMPLE);
    sample.ts = ts;
    sample.dur = dur;
    sample.device = 0;
    sample.name = escaped_of(name);
    put_real(buf_clear(&r->extra), F_VALUE, value);
    put_word(&r->extra, F_COMBINE, "mean");
    if (str_is(sample.name.bytes, "Power") && value > PLAUSIBLE_WATTS) {
        put_flag(&r->extra, F_IMPLAUSIBLE, true);
        warning_counted("%s: a power of %.0f W is implausible, so the charge constants do not fit "
                        "this card; the value was kept",
                        r->source->path, value);
    }
    source_emit(r->source, sample, buf_str(&r->extra));
}

static void emit_samples(struct rank *r)
{
    int64_t open = 0;
    for (const struct item *item; (item = sorter_next(r->readings));) {
        const struct by_series at = KEY_AS(struct by_series, item->key);
        const int64_t value = *(const int64_t *)item->data;
        const struct item *next = sorter_peek(r->readings);
        const int64_t dur = next && KEY_AS(struct by_series, next->key).series == at.series
                                ? duration_between(at.ts, KEY_AS(struct by_series, next->key).ts)
                                : NONE;
        open += at.series == CONCURRENCY ? value : 0;
        if (at.series == CONCURRENCY && dur)
            emit_sample(r, "ConcurrentPreps", at.ts, dur, (double)open);
        else if (at.series == POWER && dur > 0)
            emit_sample(r, "Power", at.ts, dur,
                        MICROJOULES_PER_COUNT * (uint32_t)(*(const int64_t *)next->data - value) /
                            ((double)dur / 1000));
    }
}

void flex_emit_rank(struct source *source, struct sorter *events, double mhz)
{
    struct rank r = {.source = source,
                     .mhz = mhz,
                     .number = member_int(buf_str(&source->facts), F_RANK),
                     .epoch = NAN,
                     .collectives = MAP_OF(struct collective),
                     .older = MAP_OF(struct collective),
                     .readings = sorter_new()};
    for (const struct item *item;
         (item = sorter_peek(events)) && KEY_AS(struct by_source, item->key).src == source->id;
         sorter_next(events)) {
        if (source->first_ns == NONE)
            source_start(source, KEY_AS(struct by_source, item->key).ts);
        take_event(&r, item);
    }
    end_collectives(&r, &r.older);
    end_collectives(&r, &r.collectives);
    emit_samples(&r);
    sorter_free(r.readings);
    buf_free(&r.extra);
}
