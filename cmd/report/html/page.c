/* Which sections the page has, and in what order. */
#include "../fencing.h"
#include "base/budget.h"
#include "flame.h"
#include "html.h"
#include "imbalance.h"
#include "keys_present.h"
#include "layout.h"
#include "memory_chart.h"
#include "plan.h"
#include "rank_bars.h"
#include "roofline.h"
#include "step_grid.h"
#include "table/html/markup.h"
#include "timeline.h"
#include "top.h"

enum {
    ADVICE,
    PLAN,
    RANKS,
    STEPS,
    TIMELINE,
    PATH,
    STACKS,
    RANGE_STACKS,
    KERNELS,
    OPERATORS,
    SHAPES,
    MODULES,
    LABELS,
    GAPS,
    MEMORY,
    MEMORY_CHART,
    HOLDERS,
    DEVICES,
    COMM,
    COPIES,
    RANGES,
    HOST,
    FENCES,
    LAUNCHES,
    JOBS,
    COUNTERS,
    FENCING,
    KEYS_PRESENT,
    PART_COUNT
};

enum { ADVICE_ROWS = 8, FEW_ROWS = 64, DEVICE_ROWS = 128, MANY_ROWS = 200, ROWS_ALONE = 500 };

static void print_advice(struct layout *l, const struct report *r, struct part *advice)
{
    if (r->advice->plan.n) {
        section_open(plan_view.name, "The plan");
        plan_print(r->advice);
        layout_table_folded(l, advice, "What each change gains alone", FEW_ROWS);
        section_close();
    } else if (advice->table.rows.count) {
        layout_table_section(l, advice, "What to try", ADVICE_ROWS);
    } else if (r->overview.work) {
        html_paragraph("note", str_of("No rule of the advice applies to this stream."));
    }
}

static void print_ranks(struct layout *l, const struct report *r, struct part *ranks)
{
    const bool is_split = r->ranks.total.wait_ns || r->ranks.total.transfer_ns;
    if (r->ranks.communicating < 2 || !is_split || !section_opens(l, ranks, "Ranks"))
        return;
    rank_bars_print(r);
    layout_table_folded(l, ranks, "As a table", DEVICE_ROWS);
    section_close();
}

static void print_steps(struct layout *l, struct report *r, struct part *parts)
{
    if (!section_opens(l, &parts[STEPS], "Steps"))
        return;
    if (r->steps.numbers > 1) {
        step_grid_print(r, timeline_origin(parts[TIMELINE].state));
        layout_table_folded(l, &parts[STEPS], "As a table", MANY_ROWS);
    } else {
        layout_table(l, &parts[STEPS], MANY_ROWS);
    }
    section_close();
}

static void print_timeline(struct report *r, struct timeline *timeline)
{
    if (timeline_is_empty(timeline))
        return;
    section_open("timeline", "Timeline");
    timeline_print(timeline, r);
    section_close();
}

static void print_flame(struct part *stacks, const char *title)
{
    pane_open(title);
    flame_print_stacks(&stacks->table, "all device work");
    pane_close();
}

static void print_flames(struct part *parts)
{
    const bool has_operators = !keys_present_missing(parts[KEYS_PRESENT].state, "op"),
               has_ranges = !keys_present_missing(parts[KEYS_PRESENT].state, "range");
    if (!parts[STACKS].table.rows.count)
        return;
    section_open("flame", "Device time");
    if (has_operators || !has_ranges)
        print_flame(&parts[STACKS], "By pass, module and operator");
    if (has_ranges)
        print_flame(&parts[RANGE_STACKS], "By range");
    section_close();
}

/* Whether any work has the key. If none does, a line says how to get it. */
static bool has_key(struct layout *l, const struct keys_present *keys_present, const char *name)
{
    const struct work_key *missing = keys_present_missing(keys_present, name);
    struct buf title = {0}, cure = {0};
    if (!missing)
        return true;
    buf_printf(&title, "Kernels by %s", missing->title);
    buf_printf(&cure, "The trace needs %s.", missing->capture);
    layout_uncaptured(l, buf_cstr(&title), name, missing->filter, buf_cstr(&cure));
    buf_free(&title);
    buf_free(&cure);
    return false;
}

static void print_kernels(struct layout *l, struct part *parts)
{
    if (!section_opens(l, &parts[KERNELS], "Kernels"))
        return;
    layout_table_pane(l, &parts[KERNELS], parts[KERNELS].by ? "As asked" : "By kernel", MANY_ROWS);
    if (has_key(l, parts[KEYS_PRESENT].state, "op"))
        layout_table_pane(l, &parts[OPERATORS], "By operator", MANY_ROWS);
    if (has_key(l, parts[KEYS_PRESENT].state, "shape"))
        layout_table_pane(l, &parts[SHAPES], "By shape", MANY_ROWS);
    if (parts[MODULES].table.rows.count)
        layout_table_pane(l, &parts[MODULES], "By module", MANY_ROWS);
    else
        layout_uncaptured(l, "Kernels by module", modules_view.name, "flowlink",
                          modules_view.needs);
    if (!keys_present_missing(parts[KEYS_PRESENT].state, "range"))
        layout_table_pane(l, &parts[LABELS], "By range", FEW_ROWS);
    section_close();
}

static void print_roofline(struct layout *l, struct table *kernels)
{
    if (roofline_has_points(kernels)) {
        section_open("roofline", "Roofline");
        roofline_print(kernels);
        section_close();
    } else {
        layout_uncaptured(l, "Roofline", "roofline", "utilization", "Record shapes or counters.");
    }
}

/* Then there is no more to capture. */
static bool is_host_blameless(const struct overview *o)
{
    vec_each (const struct device_usage, d, &o->devices)
        if (d->idle_ns[IDLE_HOST] || d->idle_ns[IDLE_UNKNOWN])
            return false;
    return o->linked;
}

static void print_gaps(struct layout *l, const struct report *r, struct part *gaps)
{
    if (!gaps->table.rows.count && is_host_blameless(&r->overview)) {
        layout_absent(l, "Idle time", "From its first work on, no device waited for the host.");
        return;
    }
    if (!section_opens(l, gaps, "Idle time"))
        return;
    flame_print_outline(&gaps->table, "idle_ns", "on the host while a device was idle", NONE);
    layout_table_folded(l, gaps, "As a table", FEW_ROWS);
    section_close();
}

static void print_memory(struct layout *l, const struct report *r, struct part *parts)
{
    if (!section_opens(l, &parts[MEMORY], "Memory"))
        return;
    memory_chart_print(parts[MEMORY_CHART].state, r, timeline_origin(parts[TIMELINE].state));
    layout_table_pane(l, &parts[MEMORY], "The peak", DEVICE_ROWS);
    layout_table_pane(l, &parts[HOLDERS], "Who held it", FEW_ROWS);
    section_close();
}

static void print_devices(struct layout *l, const struct report *r, struct part *devices)
{
    if (!section_opens(l, devices, "Devices"))
        return;
    layout_table(l, devices, DEVICE_ROWS);
    imbalance_print(r);
    section_close();
}

static void print_sections(struct layout *l, struct report *r, struct part *parts)
{
    top_print(r, &parts[FENCING].table);
    print_advice(l, r, &parts[ADVICE]);
    print_ranks(l, r, &parts[RANKS]);
    print_steps(l, r, parts);
    print_timeline(r, parts[TIMELINE].state);
    layout_table_section(l, &parts[PATH], "Critical path", FEW_ROWS);
    print_flames(parts);
    print_kernels(l, parts);
    print_roofline(l, &parts[KERNELS].table);
    print_gaps(l, r, &parts[GAPS]);
    print_memory(l, r, parts);
    print_devices(l, r, &parts[DEVICES]);
    layout_table_section(l, &parts[COMM], "Communication", FEW_ROWS);
    layout_table_section(l, &parts[COPIES], "Copies", FEW_ROWS);
    layout_table_section(l, &parts[RANGES], "Ranges", FEW_ROWS);
    layout_table_section(l, &parts[HOST], "Host", FEW_ROWS);
    layout_table_section(l, &parts[FENCES], "Fences", FEW_ROWS);
    layout_table_section(l, &parts[LAUNCHES], "Launches", FEW_ROWS);
    layout_table_section(l, &parts[JOBS], "Jobs", FEW_ROWS);
    layout_table_section(l, &parts[COUNTERS], "Counters", DEVICE_ROWS);
}

void print_html(struct report *r, struct printer *printer, const char *by)
{
    struct part parts[PART_COUNT] = {
        [ADVICE] = {.view = &advice_view},
        [PLAN] = {.view = &plan_view},
        [RANKS] = {.view = &ranks_view},
        [STEPS] = {.view = &steps_view},
        [TIMELINE] = {.view = &timeline_view},
        [PATH] = {.view = &path_view},
        [STACKS] = {.view = &stacks_view, .by = "phase,pass,module,op"},
        [RANGE_STACKS] = {.view = &stacks_view, .by = "range,op"},
        [KERNELS] = {.view = &kernels_view, .by = by},
        [OPERATORS] = {.view = &kernels_view, .by = "op"},
        [SHAPES] = {.view = &kernels_view, .by = "op,shape"},
        [MODULES] = {.view = &modules_view},
        [LABELS] = {.view = &kernels_view, .by = "range"},
        [GAPS] = {.view = &gaps_view},
        [MEMORY] = {.view = &memory_view},
        [MEMORY_CHART] = {.view = &memory_chart_view},
        [HOLDERS] = {.view = &memory_view, .by = "op"},
        [DEVICES] = {.view = &devices_view},
        [COMM] = {.view = &comm_view},
        [COPIES] = {.view = &copies_view},
        [RANGES] = {.view = &ranges_view},
        [HOST] = {.view = &host_view},
        [FENCES] = {.view = &fences_view},
        [LAUNCHES] = {.view = &launches_view},
        [JOBS] = {.view = &jobs_view},
        [COUNTERS] = {.view = &counters_view},
        [FENCING] = {.view = &fencing_view},
        [KEYS_PRESENT] = {.view = &keys_present_view}};
    struct layout layout;
    /* Each of so many views holds some memory that the budget does not count. */
    r->replay_budget = budget_size();
    budget_set(budget_size() / 3);
    report_read(r, parts, PART_COUNT);
    layout_open(&layout, r, printer);
    print_sections(&layout, r, parts);
    layout_close(&layout);
    timeline_free(parts[TIMELINE].state);
    memory_chart_free(parts[MEMORY_CHART].state);
    keys_present_free(parts[KEYS_PRESENT].state);
    for (size_t i = 0; i < PART_COUNT; i++)
        table_free(&parts[i].table);
}

void print_html_part(const struct report *r, struct printer *printer, struct part *part)
{
    struct layout layout;
    layout_open(&layout, r, printer);
    section_open(part->view->name, part->view->about);
    layout_table(&layout, part, ROWS_ALONE);
    section_close();
    layout_close(&layout);
}
