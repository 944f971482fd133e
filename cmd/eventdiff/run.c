#include "run.h"

#include "analysis/health.h"
#include "analysis/keys.h"
#include "analysis/usage.h"
#include "stream/stream.h"
#include "table/run_name.h"

struct reader {
    struct run *run;
    struct labels *labels;
    struct stream *in;
    struct grouping grouping;
    bool has_key;
    struct map devices;
    struct sorter *by_step; /* the lengths of work that waits to learn whether its step is whole */
    struct buf raw;
};

struct step_order {
    int64_t src, step, ns;
};

static int64_t label_of_key(struct reader *r, const struct event *e)
{
    const struct str key = grouping_value(&r->grouping, stream_catalog(r->in), e);
    return label_of(r->labels, key.p ? key : str_of("(none)"),
                    is_work(e) && grouping_is_symbol(&r->grouping));
}

static void see_work(struct reader *r, const struct event *e)
{
    struct run *run = r->run;
    if (is_work(e))
        map_intern(&r->devices, IDS(e->src, or_else(e->device, 0)), NULL);
    if (is_suspect(e)) {
        run->suspect++;
        return;
    }
    const struct escaped op = event_string(e, F_OP);
    struct piece piece = {
        .dur = event_dur(e),
        .wait_ns = min64(max64(event_time(e, F_WAIT_NS), 0), event_dur(e)),
        .step = event_int(e, F_STEP),
        .op_id = event_int(e, F_OP_ID),
        .name = label_of(r->labels, e->name.p ? unescape(e->name, &r->raw) : str_of("(none)"),
                         is_work(e)),
        .class = event_class(e)};
    piece.op = label_of(r->labels, op.p ? unescape(op, &r->raw) : str_of("(none)"), false);
    piece.key = r->has_key ? label_of_key(r, e) : piece.name;
    sorter_add(run->pieces, KEY(e->src, e->ts, 0), BYTES(piece), NO_STR);
    if (piece.step != NONE)
        sorter_add(r->by_step, KEY(e->src, piece.step, piece.dur), NO_STR, NO_STR);
    run->work++;
    run->work_ns = add_ns(run->work_ns, piece.dur);
    run->untimed += e->dur == NONE;
    run->with_op_ns += op.p ? piece.dur : 0;
    run->has_op_ids |= piece.op_id != NONE;
    run->has_waits |= event_has(e, F_WAIT_NS);
}

static void see_scope_idle(struct reader *r, const struct event *record)
{
    struct str scopes = event_json(record, F_IDLE_IN);
    for (struct member scope; member_next(&scopes, &scope);) {
        const int64_t label = label_of(r->labels, unescape(scope.key, &r->raw), false);
        const int64_t ns = max64(parse_int(unquoted(scope.value).bytes), 0);
        sorter_add(r->run->scope_idle, KEY(record->src, event_int(record, F_STEP), label),
                   BYTES(ns), NO_STR);
        r->run->has_scope_idle = true;
    }
}

static void see_usage(struct run *run, const struct event *record)
{
    const struct device_usage usage = usage_from_record(record);
    run->is_measured = true;
    run->may_wait_for_host |= usage.idle_ns[IDLE_HOST] || usage.idle_ns[IDLE_UNKNOWN];
}

static bool lacks_device(const struct reader *r, const struct event *e)
{
    return event_flag(catalog_source(stream_catalog(r->in), e->src), F_HOST_ONLY);
}

static void see(struct reader *r, const struct event *e)
{
    step_times_see(&r->run->steps, e);
    if (is_work(e) || (is_host_work(e) && lacks_device(r, e)))
        see_work(r, e);
    else if (e->kind == KIND_RANGE && lacks_device(r, e))
        ranges_see(&r->run->ranges, e, r->labels);
    else if (e->kind == KIND_STEP)
        see_scope_idle(r, e);
    else if (e->kind == KIND_USAGE)
        see_usage(r->run, e);
}

static void sum_whole_steps(struct reader *r)
{
    struct run *run = r->run;
    for (const struct item *item; (item = sorter_next(r->by_step));) {
        const struct step_order work = KEY_AS(struct step_order, item->key);
        if (whole_step_find(&run->whole, work.src, work.step) == NONE)
            continue;
        run->in_steps++;
        run->in_steps_ns += work.ns;
    }
}

static void read_records(struct reader *r)
{
    const struct catalog *catalog = stream_catalog(r->in);
    const struct event *record;
    struct run *run = r->run;
    struct map ranks = {0};
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++) {
        if (record->kind == KIND_DEVICE && !run->model.n &&
            map_find(&r->devices, IDS(record->src, or_else(record->device, 0))))
            buf_unescape(&run->model, record->name);
        if (event_has(record, F_RANK))
            map_intern(&ranks, IDS(event_int(record, F_RANK)), NULL);
        run->world_size = max64(run->world_size, event_int(record, F_WORLD_SIZE));
        if (!run->is_predicted)
            buf_unescape(&run->predicted, event_string(record, F_PREDICTED));
        run->is_predicted |= event_has(record, F_PREDICTED);
    }
    buf_run_name(&run->name, catalog, 0);
    buf_run_name(&run->long_name, catalog, 1);
    run->ranks = (int64_t)ranks.values.n;
    run->devices = (int64_t)r->devices.values.n;
    run->lost_launches = sources_total(catalog, F_LOST_LAUNCHES);
    run->lost_replays = sources_total(catalog, F_LOST_REPLAYS);
    run->is_salvaged = catalog_has_flag(catalog, F_PARTIAL);
    run->has_holes = catalog_has_flag(catalog, F_HAS_HOLES);
    run->is_thinned = catalog_has_flag(catalog, F_THINNED);
    run->is_selected = stream_applied(r->in, "eventselect");
    run->is_on_host = run->work && !run->devices;
    map_free(&ranks);
}

static void check(const struct reader *r, const struct run_options *options)
{
    const struct run *run = r->run;
    const struct work_key *key = grouping_missing(&r->grouping);
    const bool is_linked = stream_applied(r->in, "flowlink");
    if (key && !stream_applied(r->in, key->filter))
        die("%s: for --by %s, add %s to the pipeline that makes this stream", run->path, key->name,
            key->filter);
    if (key && key->capture)
        warning("%s: no work has the key %s; the trace needs %s", run->path, key->name,
                key->capture);
    if (!run->work)
        (options->needs_work ? die : warning)(
            "%s: the stream has no device work, so there is nothing to compare%s", run->path,
            is_linked ? "" : "; for a run with no accelerator, add flowlink to its pipeline");
    if (options->needs_steps && !run->whole.steps.end)
        die("%s: the stream has no steps to compare; %s", run->path,
            is_linked ? "name their marker with flowlink --step, or add findsteps to its pipeline"
                      : "add flowlink to its pipeline, and findsteps if it has no markers");
}

struct run run_read(const char *path, const char *title, const struct run_options *options,
                    struct labels *labels)
{
    struct run run = {.path = path,
                      .title = title,
                      .pieces = sorter_new(),
                      .scope_idle = sorter_new(),
                      .ranges = ranges_new()};
    struct reader r = {.run = &run,
                       .labels = labels,
                       .in = stream_open((struct words){.at = &path, .n = 1}),
                       .grouping = grouping_parse("by", options->by),
                       .has_key = options->by != NULL,
                       .by_step = sorter_new()};
    for (const struct event *e; (e = stream_next(r.in));)
        see(&r, e);
    step_times_finish(&run.steps);
    run.whole = whole_steps_of(&run.steps);
    check(&r, options);
    sum_whole_steps(&r);
    read_records(&r);
    stream_close(r.in);
    grouping_free(&r.grouping);
    map_free(&r.devices);
    sorter_free(r.by_step);
    buf_free(&r.raw);
    return run;
}

void run_free(struct run *r)
{
    sorter_free(r->pieces);
    sorter_free(r->scope_idle);
    ranges_free(&r->ranges);
    step_times_free(&r->steps);
    whole_steps_free(&r->whole);
    buf_free(&r->name);
    buf_free(&r->long_name);
    buf_free(&r->model);
    buf_free(&r->predicted);
}
