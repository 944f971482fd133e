/*
 * IBM AIU traces in the Flex dialect. `pid` is the rank, and each rank is a source.
 *
 *   {"name":"add Cmpt Exec","ph":"B","pid":0,"ts":2097962448599.869,"attr":{"TS3":...}}
 *   {"name":"add Cmpt Exec","ph":"E","pid":0,"ts":2097962449107.101,...}
 *   -> {"kind":"kernel","ts":...,"dur":504648,"src":0,"device":0,"stream":2,"name":"add",...}
 *
 * The SoC clock is not in the file, so device events wait until it has been estimated from all.
 */
#include "flex.h"

#include "containers/trace_event.h"
#include "readers/readers.h"

#define USUAL_MHZ 1000.0

enum { MOST_OPEN = 4096 };

static const char *const suffixes[] = {" DmaI", " Cmpt Prep", " Cmpt Exec", " DmaO"};

struct begun {
    uint64_t identity;
    char *json;
};

struct flex {
    struct map ranks; /* pid -> struct source * */
    VEC(struct begun) open;
    bool has_given_up; /* on the oldest of them, to make room */
    struct sorter *events;
    struct json_parser parser;
    struct {
        double cycles, ns;
    } timed[2]; /* Exec events, and the others */
};

static const char *soc_mhz_flag;
static double soc_mhz = NAN;

static void convert_options(void)
{
    soc_mhz = option_real("soc-mhz", soc_mhz_flag, 1, 1e5);
}

const struct reader_options flex_options = {
    (const struct flag[]){
        {"soc-mhz", "MHZ", "the clock of Flex counters (default: estimated)", &soc_mhz_flag, NULL},
        {0}},
    convert_options};

bool flex_probe(struct str head)
{
    return trace_events_probe(head) && !str_has(head, "\"deviceProperties\"") &&
           str_has(head, "\"TS1\"");
}

static void route(struct trace_events *t, struct slice *slice)
{
    struct flex *f = t->state;
    const int64_t rank = or_else(slice->pid, 0);
    struct source **source = map_intern(&f->ranks, IDS(rank), NULL);
    if (!*source) {
        *source = source_open(t->path, "flex");
        put_int(&(*source)->facts, F_RANK, rank);
    }
    t->source = *source;
}

static const struct json *attribute(const struct slice *slice, const char *name)
{
    const struct json *value = json_get(json_get(slice->object, "attr"), name);
    return value ? value : json_get(slice->args, name);
}

static void add_attributes(struct buf *b, const struct slice *slice)
{
    static const char counters[] = "TS1|TS2|TS3|TS4|TS5";
    buf_char(b, '{');
    put_args(b, json_get(slice->object, "attr"), counters);
    put_args(b, slice->args, counters);
    buf_char(b, '}');
}

static bool read_counters(struct flex_event *e, const struct slice *slice)
{
    for (size_t i = 0; i < FLEX_COUNTERS; i++) {
        const int64_t value = parse_id(json_text(attribute(slice, flex_counter_names[i])).bytes);
        if (value < 0)
            return false;
        e->counters[i] = value % COUNTER_WRAP;
        while (i && e->counters[i] < e->counters[i - 1])
            e->counters[i] += COUNTER_WRAP;
    }
    return true;
}

static bool hold_device_event(struct trace_events *t, struct worker *worker,
                              const struct slice *slice)
{
    struct flex *f = t->state;
    struct flex_event e = {.phase = DMA_IN,
                           .host_start = slice->ts,
                           .host_end = slice->ts + slice->dur,
                           .charge = parse_id(json_text(attribute(slice, "Power")).bytes)};
    if (!read_counters(&e, slice))
        return false;
    while (e.phase < WHOLE && !str_ends(slice->name.bytes, suffixes[e.phase]))
        e.phase++;
    e.name_length = buf_set(&worker->name,
                            e.phase == EXEC ? str_without_suffix(slice->name.bytes, suffixes[EXEC])
                                            : slice->name.bytes)
                        .n;
    add_attributes(&worker->name, slice);
    sorter_add(f->events, KEY(t->source->id, e.host_start, 0), BYTES(e), buf_str(&worker->name));

    /* An event of several seconds may have wrapped unseen, and would spoil the estimate. */
    const double cycles = (double)(flex_last_counter(&e) - flex_first_counter(&e)),
                 ghz = ratio(cycles, (double)slice->dur);
    if (ghz > 0.05 && ghz < 10 && slice->dur < COUNTER_WRAP / 2) {
        f->timed[e.phase != EXEC].cycles += cycles;
        f->timed[e.phase != EXEC].ns += (double)slice->dur;
    }
    return true;
}

static void take_slice(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    const bool on_device = attribute(slice, "TS1") != NULL,
               is_sound = is_span(slice->ts, slice->dur);
    if (on_device && is_sound && hold_device_event(t, worker, slice))
        return;
    if (on_device && is_sound)
        warning_counted("%s: offset %" PRIu64
                        ": '%.*s' lacks a usable counter; it was kept as kind other",
                        t->path, worker->offset, SHOW(slice->name));
    const bool waits = str_is(slice->name.bytes, "WaitForCompletionAndReturnStatus");
    struct event e = slice_on_host(t, worker, slice,
                                   on_device ? KIND_OTHER
                                   : waits   ? KIND_FENCE
                                             : KIND_OP);
    put_word(&worker->extra, F_CAUSE, e.kind == KIND_FENCE ? "runtime" : NULL);
    if (slice->args || json_get(slice->object, "attr")) {
        put_key(&worker->extra, F_ARGS);
        add_attributes(&worker->extra, slice);
    }
    worker_emit(worker, t->source, &e);
}

static struct slice open_slice(struct flex *f, size_t index)
{
    return slice_parse(json_parse(&f->parser, str_of(f->open.at[index].json), false),
                       IN_MICROSECONDS);
}

static void give_up_on(struct trace_events *t, size_t index)
{
    struct flex *f = t->state;
    const struct slice begin = open_slice(f, index);
    warning_counted("%s: '%.*s' begins and never ends; it was skipped", t->path, SHOW(begin.name));
}

static void remove_open(struct flex *f, size_t index)
{
    free(f->open.at[index].json);
    memmove(&f->open.at[index], &f->open.at[index + 1], (--f->open.n - index) * sizeof *f->open.at);
}

/* Pairs stand together in the file and overlap freely in time, so they are paired by name. */
static void take_half(struct trace_events *t, struct worker *worker, const struct slice *half)
{
    struct flex *f = t->state;
    const uint64_t identity = str_hash(half->name.bytes, str_hash(IDS(half->pid, half->tid), 0));
    if (half->phase == 'B') {
        if (f->open.n == MOST_OPEN) {
            give_up_on(t, 0);
            remove_open(f, 0);
            f->has_given_up = true;
        }
        buf_json(buf_clear(&worker->name), half->object);
        vec_push(&f->open, (struct begun){identity, str_copy(buf_str(&worker->name))});
        return;
    }
    size_t index = f->open.n;
    while (index && f->open.at[index - 1].identity != identity && half->name.n)
        index--;
    if (!index && f->has_given_up) {
        trace_damaged_at(t->in, worker->offset,
                         "this ends a slice past the limit of 4096 that may be open at once");
        return;
    }
    if (!index) {
        warning_counted("%s: offset %" PRIu64 ": '%.*s' ends and never began; it was skipped",
                        t->path, worker->offset, SHOW(half->name));
        return;
    }
    struct slice slice = open_slice(f, index - 1);
    slice.dur = duration_between(slice.ts, half->ts);
    take_slice(t, worker, &slice);
    remove_open(f, index - 1);
}

static bool convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    if (slice->phase == 'X')
        take_slice(t, worker, slice);
    else if (slice->phase == 'B' || slice->phase == 'E')
        take_half(t, worker, slice);
    else
        slice_default(t, worker, slice);
    return true;
}

static double choose_clock(const struct flex *f, const char *path)
{
    const size_t best = f->timed[0].ns > 0 ? 0 : 1;
    const double estimate = round(1e6 * ratio(f->timed[best].cycles, f->timed[best].ns)) / 1000,
                 given = soc_mhz;
    if (fabs(estimate / given - 1) > 0.1)
        warning("%s: the SoC clock is %g MHz by --soc-mhz, but the data suggests %.1f MHz", path,
                given, estimate);
    else if (!isnan(given))
        warning_counted("%s: the SoC clock is %g MHz, by --soc-mhz", path, given);
    else if (!isnan(estimate))
        warning_counted("%s: the SoC clock is %.1f MHz, estimated from the data; --soc-mhz sets it",
                        path, estimate);
    else
        warning("%s: no event shows the SoC clock, so it was taken as %g MHz; --soc-mhz sets it",
                path, USUAL_MHZ);
    return !isnan(given) ? given : isnan(estimate) ? USUAL_MHZ : estimate;
}

static void finish(struct trace_events *t)
{
    struct flex *f = t->state;
    while (f->open.n) {
        give_up_on(t, f->open.n - 1);
        remove_open(f, f->open.n - 1);
    }
    const double mhz = sorter_peek(f->events) ? choose_clock(f, t->path) : (double)NAN;
    map_each (struct source *, source, &f->ranks) {
        put_real(&(*source)->facts, F_CLOCK_MHZ, mhz);
        flex_emit_rank(*source, f->events, mhz);
        source_close(*source);
    }
}

void flex_read(struct input *in)
{
    static const struct dialect dialect = {.route = route, .convert = convert, .finish = finish};
    struct flex f = {.ranks = MAP_OF(struct source *), .events = sorter_new()};
    trace_events_read(in, &dialect, &f);
    map_free(&f.ranks);
    free(f.open.at);
    sorter_free(f.events);
    json_parser_free(&f.parser);
}
