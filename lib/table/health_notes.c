#include "table/health_notes.h"

#include "analysis/causes.h"
#include "base/diag.h"
#include "table/names.h"
#include "table/page.h"

enum { NAME_WIDTH = 40 };
/* A few pieces of work from before the capture, or just before their launch, are usual, and call
 * for no action. */
enum { TOLD_FROM_PCT = 1 };

static void note_prediction(const struct catalog *catalog, struct table *t)
{
    const struct event *record;
    struct buf raw = {0};
    for (size_t i = 0; (record = catalog_at(catalog, i)) && !event_has(record, F_PREDICTED);)
        i++;
    if (!record)
        return;
    const struct str changes = unescape(event_string(record, F_PREDICTED), &raw);
    table_note(t, "PREDICTION, not a measurement: whatif %.*s", SHOW(changes));
    buf_free(&raw);
}

static void note_suspects(const struct health *h, struct table *t)
{
    struct buf text = {0}, simple = {0};
    if (!h->suspect)
        return;
    buf_counted(&text, h->suspect, "impossible duration");
    buf_text(&text, " (");
    buf_duration(&text, (double)h->suspect_ns);
    buf_printf(&text, ") %s left out of all totals. %s'", h->suspect > 1 ? "are" : "is",
               h->suspect > 1 ? "The first: " : "");
    buf_simple_name(&simple, buf_str(&h->suspect_name));
    buf_short_name(&text, buf_str(&simple), NULL, 0, NAME_WIDTH, "...");
    table_note(t, "CAPTURE: %s': %.*s.", buf_cstr(&text), SHOW(buf_str(&h->suspect_reason)));
    buf_free(&text);
    buf_free(&simple);
}

void health_note_essentials(const struct health *h, const struct catalog *catalog, struct table *t)
{
    note_prediction(catalog, t);
    note_suspects(h, t);
}

void warn_of_notes(struct table *t)
{
    vec_each (char *, note, &t->notes)
        warning("%s", *note);
    table_free(t);
}

static void note_lost(const struct catalog *catalog, const char *field, const char *noun,
                      struct table *t)
{
    const int64_t lost = sources_total(catalog, field);
    struct buf text = {0};
    if (!lost)
        return;
    buf_counted(&text, lost, noun);
    table_note(t, "CAPTURE: %s %s no recorded work, so the device may look idle where it was not.",
               buf_cstr(&text), lost > 1 ? "have" : "has");
    buf_free(&text);
}

void health_note_links(const struct health *h, const struct catalog *catalog, struct table *t)
{
    struct buf count = {0}, time = {0};

    note_lost(catalog, F_LOST_LAUNCHES, "launch call", t);
    note_lost(catalog, F_LOST_REPLAYS, "graph replay", t);
    if (h->launched && h->unlaunched && !(percent(h->unlaunched_ns, h->work_ns) < TOLD_FROM_PCT)) {
        buf_counted(&count, h->unlaunched, "device event");
        buf_duration(&time, (double)h->unlaunched_ns);
        table_note(t, "CAPTURE: %s (%s) %s no recorded launch, and so no operator or cause.",
                   buf_cstr(&count), buf_cstr(&time), h->unlaunched > 1 ? "have" : "has");
    }
    if (h->earliest_ns > LONGEST_LATENCY_NS || percent(h->early, h->launched) >= TOLD_FROM_PCT) {
        buf_counted(buf_clear(&count), h->early, "device event");
        buf_duration(buf_clear(&time), (double)h->earliest_ns);
        table_note(t,
                   "CAPTURE: %s start%s up to %s before the launch: the clocks of host and device "
                   "disagree, and the cause of a gap that short is unsure.",
                   buf_cstr(&count), h->early > 1 ? "" : "s", buf_cstr(&time));
    }
    buf_free(&count);
    buf_free(&time);
}
