#include "overview.h"

#include "table/page.h"

enum { PEAKS_KEPT = 64, PEAKS_SHOWN = 6, WARNINGS_SHOWN = 4 };

struct overview overview_new(const struct catalog *catalog)
{
    struct overview o = {.catalog = catalog,
                         .first_ts = INT64_MAX,
                         .last_ts = NONE,
                         .last_work_ts = NONE,

                         .peaks = {MAP_OF(char), false},
                         .own_usage = usage_new()};

    return o;
}

static void remember(struct few *few, struct str text, size_t most)
{
    if (!text.p || map_find(&few->texts, text))
        return;
    if (few->texts.values.n < most)
        map_intern(&few->texts, text, NULL);
    else
        few->more = true;
}

void overview_see(struct overview *o, const struct event *e)
{
    o->events += !is_record(e);
    o->allocs += e->kind == KIND_ALLOC;
    if (e->ts != NONE && !(is_work(e) && is_suspect(e))) {
        o->first_ts = min64(o->first_ts, e->ts);
        o->last_ts = max64(o->last_ts, e->ts + event_dur(e));
    }

    if (e->kind == KIND_USAGE)
        vec_push(&o->devices, usage_from_record(e));
    if (!is_work(e))
        return;
    o->work++;
    health_see(&o->health, o->catalog, e);
    o->untimed += e->ts == NONE;
    o->linked += event_has(e, F_LAUNCH_TS);
    o->folded += event_has(e, F_MERGED);
    if (!is_suspect(e))
        o->last_work_ts = max64(o->last_work_ts, event_end_ts(e));
    remember(&o->peaks, unescape(event_string(e, F_PEAK_FROM), &o->raw), PEAKS_KEPT);
    usage_add(&o->own_usage, e, NONE);
}

static int by_device(const void *left, const void *right)
{
    const struct device_usage *a = left, *b = right;
    return a->src != b->src ? compare64(a->src, b->src) : compare64(a->device, b->device);
}

void overview_finish(struct overview *o, const struct catalog *catalog)
{
    vec_sort(&o->devices, by_device);
    const size_t recorded = o->devices.n;
    map_each (struct device_usage, device, &o->own_usage.devices) {
        if (recorded && bsearch(device, o->devices.at, recorded, sizeof *device, by_device))
            continue;
        for (struct usage_step step; usage_next(&o->own_usage, &step);)
            o->measured_here = true;
        device_doubt_gaps(device, catalog);
        vec_push(&o->devices, *device);
    }
    vec_sort(&o->devices, by_device);
    if (o->folded && !recorded)
        usage_warn_lost_to_fold();
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++)
        if (event_flag(record, F_PARTIAL))
            warning_counted("%.*s was salvaged, so the figures are partial",
                            SHOW(event_string(record, F_PATH)));
}

void overview_free(struct overview *o)
{

    map_free(&o->peaks.texts);
    buf_free(&o->raw);
    health_free(&o->health);
    free(o->devices.at);
    usage_free(&o->own_usage);
}

int64_t overview_span(const struct overview *o)
{
    int64_t span = 0;
    vec_each (const struct device_usage, device, &o->devices)
        span = max64(span, device->span_ns);
    return span;
}

void overview_note_headline(const struct overview *o, const struct catalog *catalog,
                            struct table *t)
{
    const struct event *record, *first = NULL;
    struct buf text = {0}, raw = {0};
    int64_t sources = 0;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++) {
        sources += record->kind == KIND_SOURCE;
        first = !first && record->kind == KIND_SOURCE ? record : first;
    }
    struct str path = first ? unescape(event_string(first, F_PATH), &raw) : NO_STR;
    while (str_has(path, "/"))
        path = str_after(path, "/");
    buf_add(&text, path);
    if (path.n && sources > 1)
        buf_printf(&text, " and %" PRId64 " more", sources - 1);
    buf_text(&text, path.n ? ": " : "");
    buf_counted(&text, o->events, "event");
    if (o->last_ts != NONE) {
        buf_text(&text, " in ");
        buf_duration(&text, (double)(o->last_ts - o->first_ts));
    }
    buf_text(&text, ", ");
    const struct escaped model =
        o->devices.n == 1 ? catalog_device(catalog, o->devices.at->src, o->devices.at->device)->name
                          : NO_ESCAPED;
    if (o->devices.n)
        buf_counted(&text, (int64_t)o->devices.n, "device");
    else
        buf_text(&text, "no device");
    if (model.n)
        buf_printf(&text, " (%.*s)", SHOW(unescape(model, &raw)));
    table_note(t, "%s", buf_cstr(&text));
    buf_free(&text);
    buf_free(&raw);
}

void overview_note_stalls(const struct overview *o, struct table *t)
{
    struct buf time = {0};
    int64_t longest = 0;

    vec_each (const struct device_usage, device, &o->devices)
        longest = max64(longest, device->profiler_ns);
    buf_duration(&time, (double)longest);
    if (100 * longest > overview_span(o))
        table_note(t, "CAPTURE: the profiler's own stalls kept a device idle for %s.",
                   buf_cstr(&time));
    buf_free(&time);
}

/* One description has a FLOP rate, a bandwidth or both, so each part is told once. */
void overview_note_peaks(const struct overview *o, struct table *t)
{
    struct few parts = {MAP_OF(char), o->peaks.more};
    struct buf list = {0};
    map_each (const char, peak, &o->peaks.texts)
        for (struct str rest = map_key(peak), part; str_split(&rest, ';', &part);)
            remember(&parts, str_trim(part), PEAKS_SHOWN);
    map_each (const char, part, &parts.texts)
        buf_printf(&list, "%s%.*s", list.n ? "; " : "", SHOW(map_key(part)));
    if (list.n)
        table_note(t, "Peak: %s.", list.p);
    if (parts.more)
        table_note(t, "More peaks were used: see peak_from in the ops view as CSV or JSON.");
    map_free(&parts.texts);
    buf_free(&list);
}

void overview_note_caveats(const struct overview *o, const struct catalog *catalog, struct table *t)
{
    const struct event *record;
    size_t shown = 0;
    bool said_partial = false;
    struct buf raw = {0};
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++) {
        if (event_flag(record, F_PARTIAL) && !said_partial)
            table_note(t,
                       "PARTIAL: %.*s was cut or damaged, and only its whole events are counted.",
                       SHOW(unescape(event_string(record, F_PATH), &raw)));
        said_partial |= event_flag(record, F_PARTIAL);
        struct str warnings = event_json(record, F_WARNINGS), warning;
        while (element_next(&warnings, &warning) && shown++ < WARNINGS_SHOWN)
            table_note(t, "The profiler warned: %.*s", SHOW(unescape(unquoted(warning), &raw)));
    }
    buf_free(&raw);
    if (o->untimed)
        table_note(t,
                   "Work with no known start (%" PRId64 ") counts in totals, but not in busy time.",
                   o->untimed);
}
