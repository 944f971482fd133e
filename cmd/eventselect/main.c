#include "analysis/keys.h"
#include "cut_marks.h"
#include "steps.h"
#include "windows.h"

static const char *after, *before, *range, *from, *to;
static struct words steps, wheres, ids, names, kinds, devices, ranks;

static const struct tool tool = {
    .name = "eventselect",
    .operands = "[FILE]...",
    .purpose = "Keep a window or a subset of the events.",
    .flags =
        (const struct flag[]){
            {"after", "MARK", "from a mark on: NAME, NAME@2, NAME@last or @last", &after, NULL},
            {"before", "MARK", "up to a mark", &before, NULL},
            {"range", "NAME", "within a range: NAME, NAME@2 or NAME@last", &range, NULL},
            {"step", "LIST", "these steps, such as 3,5-9", NULL, &steps},
            {"from", "TIME", "from TIME after the first event, such as 1.5ms", &from, NULL},
            {"to", "TIME", "up to TIME after the first event", &to, NULL},
            {"ids", "LIST", "these input rows, such as 5,10-20,100-", NULL, &ids},
            {"name", "REGEX", "events whose name matches", NULL, &names},
            {"where", "KEY:REGEX", "of the work, that whose key matches", NULL, &wheres},
            {"kind", "LIST", "events of these kinds, such as kernel,copy", NULL, &kinds},
            {"device", "LIST", "of events on a device, those on these", NULL, &devices},
            {"rank", "LIST", "events of these ranks", NULL, &ranks},
            {0}},
    .more_help = keys_list,
    .example = "trace2events trace.json | flowlink | eventselect --step 5-9 | report",
    .writes = WRITES_STREAM,
};

struct selection {
    struct stream *in;
    struct numbers ids, devices, ranks;
    struct pattern names;
    VEC(struct condition) conditions;
    bool kinds[KIND_COUNT];
    int64_t from, to, first_ts;
    struct windows windows;
    struct step_choice steps;
    struct cut_marks cut_marks;
    bool has_windows, needs_all, selects, cuts_steps;
    bool thins; /* it can drop work from between other work of a device */
    int64_t seen, kept;
};

static void parse_kinds(bool *wanted)
{
    vec_each (const char *, use, &kinds) {
        for (struct str rest = str_of(*use), name; str_split(&rest, ',', &name);) {
            if (kind_named(name) >= KIND_UNKNOWN)
                die_usage("--kind wants kernel, copy, memset, graph, op, api, fence, range, mark, "
                          "sample, alloc, flow or other, not '%.*s'",
                          SHOW(name));
            wanted[kind_named(name)] = true;
        }
    }
}

/* What can be decided from the event alone. */
static bool is_in_subset(struct selection *s, const struct event *e)
{
    return (!kinds.n || s->kinds[e->kind]) && numbers_span(&s->ids, e->id) != NONE &&
           (e->device == NONE || numbers_span(&s->devices, e->device) != NONE) &&
           (!names.n || pattern_matches(&s->names, e->name));
}

/* Tries every one, so that a key which no work has is noticed. */
static bool meets_conditions(struct selection *s, const struct event *work)
{
    bool meets = true;
    vec_each (struct condition, condition, &s->conditions)
        meets &= condition_holds(condition, stream_catalog(s->in), work);
    return meets;
}

/* The index of the stretch of time that holds the event, or NONE. It needs the whole stream. */
static int64_t find_stretch(struct selection *s, const struct event *e)
{
    const int64_t time = from || to ? selection_time(e) : NONE;
    if ((from || to) && (!is_time(time) || time - s->first_ts < or_else(s->from, 0) ||
                         time - s->first_ts >= or_else(s->to, INT64_MAX)))
        return NONE;
    if (ranks.n && numbers_span(&s->ranks, event_int(catalog_source(stream_catalog(s->in), e->src),
                                                     F_RANK)) == NONE)
        return NONE;
    return windows_find(&s->windows, e);
}

/* Splits each window into `count`, as digits do a number. Past what JSON holds, a hash serves. */
static int64_t subdivide(int64_t window, int64_t index, size_t count)
{
    const int64_t parts = max64((int64_t)count, 1);
    return window >= 0 && window < EXACT_IN_DOUBLE / parts - 1
               ? window * parts + index
               : (int64_t)(str_hash(IDS(window, index), 0) % (uint64_t)(EXACT_IN_DOUBLE / 2));
}

static void keep_work(struct selection *s, struct event *work, int64_t stretch,
                      int64_t run_of_steps)
{
    /* Only there are rows stretches of the program; elsewhere they lie in any order. */
    const bool cuts_rows = ids.n && goes_by_row(stream_catalog(s->in), work);
    int64_t window = NONE;
    if (s->has_windows || cuts_rows) {
        window = or_else(event_int(work, F_WINDOW), 0);
        window = subdivide(window, stretch, (size_t)windows_count(&s->windows));
        window = subdivide(window, run_of_steps, s->steps.wanted.n);
        window =
            1 + (cuts_rows ? subdivide(window, numbers_span(&s->ids, work->id), s->ids.n) : window);
    }
    if (!s->cuts_steps)
        step_choice_keep_border(&s->steps, work->src, run_of_steps);
    cut_marks_keep(&s->cut_marks, work, window,
                   s->thins || (ids.n && !cuts_rows) || step_choice_thins(&s->steps, work->src));
}

static void pass(struct selection *s, struct event *e)
{
    if (is_record(e)) {
        stream_pass(e);
        return;
    }
    const int64_t stretch = find_stretch(s, e), run_of_steps = step_choice_span(&s->steps, e);
    if (stretch == NONE || run_of_steps == NONE || (is_work(e) && !meets_conditions(s, e)))
        return;
    s->kept++;
    if (is_work(e))
        keep_work(s, e, stretch, run_of_steps);
    else
        stream_pass(e);
}

static void replay(struct selection *s, struct spool *lines)
{
    struct event e = {0};
    windows_settle(&s->windows);
    step_choice_settle(&s->steps, s->in);
    stream_begin(s->in, ORDER_KEPT);
    for (uint64_t at = 0; at < lines->size; at += e.line.n + 1) {
        event_parse(&e, spool_line(lines, at));
        e.src = e.src == NONE && !is_record(&e) && e.kind != KIND_UNKNOWN ? 0 : e.src;
        pass(s, &e);
    }
    event_free(&e);
    spool_free(lines);
}

/* What sums up the whole would be wrong for a part. A step's figures hold while it stays whole. */
static bool is_outdated(const struct selection *s, const struct event *e)
{
    if (e->kind == KIND_STEP && event_has(e, F_IDLE_IN))
        return s->cuts_steps || s->thins || devices.n ||
               numbers_span(&s->steps.wanted, event_int(e, F_STEP)) == NONE;
    if (e->kind == KIND_STEP)
        return s->cuts_steps || steps.n;
    return e->kind == KIND_USAGE || e->kind == KIND_JOB || e->kind == KIND_IDLE ||
           e->kind == KIND_PATH || e->kind == KIND_PREDICTION;
}

static void run(struct selection *s)
{
    struct spool lines = {0};
    for (struct event *e; (e = stream_next(s->in));) {
        s->seen += !is_record(e);
        s->first_ts = min64(s->first_ts, or_else(e->ts, INT64_MAX));
        windows_see(&s->windows, e);
        step_choice_see(&s->steps, e);
        if ((s->selects && is_outdated(s, e)) || (!is_record(e) && !is_in_subset(s, e)))
            continue;
        if (!s->needs_all)
            pass(s, e);
        else if (e->kind != KIND_BEGIN)
            spool_add_line(&lines, e->line);
    }
    if (s->needs_all)
        replay(s, &lines);
}

static void tell_outcome(const struct selection *s)
{
    vec_each (const struct condition, condition, &s->conditions) {
        const struct work_key *key = grouping_missing(&condition->key);
        if (key && !stream_applied(s->in, key->filter))
            die("no work has the key %s; put %s before eventselect", key->name, key->filter);
        if (key)
            warning("no work has the key %s%s%s", key->name,
                    key->capture ? "; the trace needs " : "", key->capture ? key->capture : "");
    }
    if (s->selects && (s->needs_all || !s->kept))
        inform("kept %" PRId64 " of %" PRId64 " events", s->kept, s->seen);
}

static void parse_conditions(struct selection *s)
{
    vec_each (const char *, use, &wheres) {
        vec_push(&s->conditions, condition_parse("where", str_of(*use)));
        vec_each (const struct work_key *const, key,
                  &s->conditions.at[s->conditions.n - 1].key.keys) {
            const bool is_rank = strcmp((*key)->name, F_RANK) == 0;
            /* A source may learn its rank after its events. */
            s->needs_all |= is_rank;
            s->thins |= !is_rank && strcmp((*key)->name, "device") != 0;
        }
    }
}

static struct selection selection_from_options(void)
{
    struct selection s = {.ids = numbers_parse("ids", ids),
                          .devices = numbers_parse("device", devices),
                          .ranks = numbers_parse("rank", ranks),
                          .steps = step_choice_new(steps),
                          .names = pattern_compile("name", names),
                          .from = option_duration("from", from),
                          .to = option_duration("to", to),
                          .first_ts = INT64_MAX,
                          .cuts_steps = after || before || range || from || to || ids.n,
                          .has_windows = after || before || range || from || to || steps.n};
    parse_kinds(s.kinds);
    parse_conditions(&s);
    if (to && s.to <= s.from)
        die_usage("--to must be later than --from");
    s.cut_marks = cut_marks_new(after || range || from || ids.n || steps.n);
    for (enum kind kind = KIND_KERNEL; kind <= KIND_GRAPH; kind++)
        s.thins |= names.n || (kinds.n && !s.kinds[kind]);
    s.needs_all |= s.has_windows || ranks.n;
    s.selects = s.needs_all || ids.n || names.n || kinds.n || wheres.n || devices.n;
    return s;
}

static void selection_free(struct selection *s)
{
    vec_each (struct condition, condition, &s->conditions)
        condition_free(condition);
    free(s->conditions.at);
    windows_free(&s->windows);
    step_choice_free(&s->steps);
    cut_marks_free(&s->cut_marks);
    pattern_free(&s->names);
    free(s->ids.at);
    free(s->devices.at);
    free(s->ranks.at);
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    struct selection s = selection_from_options();
    s.in = stream_open(files);
    s.windows = windows_new(after, before, range, stream_catalog(s.in));
    run(&s);
    tell_outcome(&s);
    stream_finish();
    stream_close(s.in);
    selection_free(&s);
    return EXIT_SUCCESS;
}
