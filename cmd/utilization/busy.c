#include "busy.h"

enum { MOST_TIES = 1 << 16 };

static void append_sample(void *context, const struct busy_sampler_reading *reading)
{
    struct busy *b = context;
    struct event sample = event_of(KIND_SAMPLE);
    sample.ts = reading->ts;
    sample.dur = reading->dur;
    sample.src = reading->device->src;
    sample.device = reading->device->device;
    sample.name = as_escaped(str_of("busy_pct"));
    event_start(buf_clear(&b->text), &sample);
    put_real(&b->text, F_VALUE, percent(reading->busy_ns, reading->dur));
    put_flag(&b->text, F_DERIVED, true);
    event_end(&b->text);
    hold_append(b->hold, buf_str(&b->text), true);
}

void busy_start(struct busy *b, struct hold *hold, const struct catalog *catalog, int64_t interval)
{
    *b = (struct busy){.hold = hold,
                       .catalog = catalog,
                       .usage = usage_new(),
                       .busy_sampler = {.start = NONE,
                                        .interval = interval,
                                        .report = append_sample,
                                        .context = b},
                       .now = NONE,
                       .folded_devices = MAP_OF(char)};

    gaps_start(&b->gaps, hold, catalog);
}

/* What an earlier run of this tool wrote is dropped, and written anew. */
enum treatment busy_treat(struct busy *b, const struct event *e)
{
    if (is_work(e))
        return LINE_HELD;
    if (e->kind == KIND_USAGE && event_flag(e, F_FOLDED))
        map_intern(&b->folded_devices, IDS(e->src, or_else(e->device, 0)), NULL);
    else if (e->kind == KIND_USAGE || (e->kind == KIND_SAMPLE && b->busy_sampler.interval != NONE &&
                                       event_flag(e, F_DERIVED)))
        return LINE_DROPPED;
    return gaps_treat(&b->gaps, e);
}

static bool is_folded(const struct busy *b, const struct device_usage *device)
{
    return b->folded_devices.values.n &&
           map_find(&b->folded_devices, IDS(device->src, device->device));
}

static void take(struct busy *b, const struct starting *starting)
{
    const struct usage_step step = usage_take(&b->usage, &starting->work);
    if (step.line_id != NONE) {
        put_int(buf_clear(&b->text), F_IDLE_BEFORE, step.idle_before);
        hold_patch(b->hold, step.line_id, buf_str(&b->text));
        hold_done(b->hold, step.line_id);
        gaps_take(&b->gaps, &starting->work, &step, starting->ender);
    }
    b->busy_sampler.start = or_else(b->busy_sampler.start, step.ts);
    if (b->busy_sampler.interval != NONE && !is_folded(b, step.device))
        busy_sampler_add(&b->busy_sampler, &step);
}

static int in_usage_order(const void *left, const void *right)
{
    const struct usage_work *a = left, *b = right;
    const struct key x = usage_order(a), y = usage_order(b);
    return key_less(&x, &y) ? -1 : key_less(&y, &x) ? 1 : compare64(a->line_id, b->line_id);
}

static void take_ties(struct busy *b)
{
    if (b->ties.n > 1)
        vec_sort(&b->ties, in_usage_order);
    vec_each (const struct starting, starting, &b->ties)
        take(b, starting);
    b->ties.n = 0;
}

static void see_work(struct busy *b, const struct event *e, int64_t line_id)
{
    const bool is_folded_work = event_has(e, F_MERGED);
    struct starting starting = {.ender = gap_ender_of(e)};
    b->saw_folded_work |= is_folded_work;
    if (!usage_count(&b->usage, e, is_folded_work ? NONE : line_id, &starting.work))
        return;
    if (!is_folded_work)
        hold_wait(b->hold, line_id);
    vec_push(&b->ties, starting);
}

void busy_see(struct busy *b, const struct event *e, int64_t line_id)
{
    if (!is_record(e) && (e->ts > b->now || b->ties.n == MOST_TIES)) {
        gaps_advance(&b->gaps, e->ts);
        take_ties(b);
        b->now = e->ts;
    }
    if (is_work(e))
        see_work(b, e, line_id);
    else
        gaps_see(&b->gaps, e);
}

void busy_finish(struct busy *b)
{
    gaps_advance(&b->gaps, INT64_MAX);
    take_ties(b);
    if (b->saw_folded_work && !b->folded_devices.values.n)
        usage_warn_lost_to_fold();
    if (b->folded_devices.values.n && b->busy_sampler.interval != NONE)
        warning("--interval needs every device's own work; put it before mergedevices --fold");
    busy_sampler_finish(&b->busy_sampler);
    gaps_finish(&b->gaps);
    map_each (struct device_usage, device, &b->usage.devices) {
        device_doubt_gaps(device, b->catalog);
        usage_start_record(buf_clear(&b->text), device);
        event_end(&b->text);
        if (!is_folded(b, device))
            hold_append(b->hold, buf_str(&b->text), false);
    }
    buf_free(&b->text);
    free(b->ties.at);
    usage_free(&b->usage);
    map_free(&b->folded_devices);
}
