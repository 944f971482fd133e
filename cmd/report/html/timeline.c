#include "timeline.h"

#include "coarse.h"
#include "collector.h"
#include "detail.h"
#include "table/html/markup.h"

enum { MOST_STEPS = 3000 };

struct timeline {
    struct usage usage;
    struct slices slices;
};

static void *start(struct report *r)
{
    struct timeline *t = xzalloc(sizeof *t);
    *t = (struct timeline){usage_new(), slices_new()};
    r->wants_steps = true;
    return t;
}

static void see(void *state, const struct event *e)
{
    struct timeline *t = state;
    if (is_work(e))
        usage_add(&t->usage, e, NONE);
    slices_see(&t->slices, e);
}

const struct view timeline_view = {
    "timeline", NULL, .start = start, .see = see, .finish = keep_state, .lists_events = true};

bool timeline_is_empty(const struct timeline *t)
{
    return !t->slices.counts[LAYER_WORK] && !t->slices.counts[LAYER_HOST];
}

int64_t timeline_origin(const struct timeline *t)
{
    return t->slices.origin == INT64_MAX ? 0 : t->slices.origin;
}

/* The work with its steps and its path. A long start-up on the host would crowd them out. */
static struct stretch stretch_shown(const struct slices *slices, struct step_times *steps)
{
    struct stretch shown = slices->extents[slices->counts[LAYER_WORK] ? LAYER_WORK : LAYER_HOST];
    if (slices->counts[LAYER_PATH])
        shown.from = min64(shown.from, slices->extents[LAYER_PATH].from);
    for (int64_t i = 0; i < steps->rows.end; i++)
        shown.from = min64(shown.from, step_time_at(steps, i).first_ts);
    return (struct stretch){shown.from, max64(shown.to, shown.from + 1)};
}

static void add_step(struct buf *out, const struct step_time *step, int64_t origin)
{
    json_open(out, '[');
    json_int(out, step->step);
    json_int(out, step->first_ts - origin);
    json_int(out, step->last_ts - origin);
    buf_char(out, ']');
}

/* Of too many steps, only those in focus are marked. */
static void add_steps(struct buf *out, struct step_times *steps,
                      const struct timeline_devices *timeline_devices, int64_t origin)
{
    json_key(out, "steps"), json_open(out, '[');
    if (steps->numbers <= MOST_STEPS)
        for (struct whole_step step = {0}; whole_step_next(steps, &step);)
            add_step(out, &step.slowest, origin);
    else
        for (size_t i = 0; i < timeline_devices->focus_count; i++)
            add_step(out, &timeline_devices->foci[i].step, origin);
    buf_char(out, ']');
}

void timeline_print(struct timeline *t, struct report *r)
{
    struct timeline_devices timeline_devices = timeline_devices_new(r);
    const struct stretch shown = stretch_shown(&t->slices, &r->steps);
    struct buf *out = figure_start("timeline");
    json_key(out, "from"), json_int(out, shown.from - timeline_origin(t));
    json_key(out, "to"), json_int(out, shown.to - timeline_origin(t));
    json_key(out, "isFiltered"), json_int(out, stream_applied(r->in, "hostopfilter"));
    add_steps(out, &r->steps, &timeline_devices, timeline_origin(t));
    coarse_add(out, r, &t->usage, &t->slices, &timeline_devices, shown);
    detail_add(out, r, &t->slices, &timeline_devices);
    figure_end();
    timeline_devices_free(&timeline_devices);
    if (r->overview.folded)
        html_paragraph("note", str_of("The stream is folded: each op is drawn only on the device "
                                      "that was kept. The percentages are of all work."));
}

void timeline_free(struct timeline *t)
{
    usage_free(&t->usage);
    slices_free(&t->slices);
    free(t);
}
