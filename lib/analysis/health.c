#include "analysis/health.h"

/* Some profilers round their times to a microsecond. */
enum { ROUNDING_NS = 1000 };

void health_see(struct health *h, const struct catalog *catalog, const struct event *work)
{
    const int64_t launch_ts = event_time(work, F_LAUNCH_TS);
    if (is_suspect(work)) {
        if (!h->suspect++) {
            buf_unescape(&h->suspect_name, work->name);
            buf_unescape(&h->suspect_reason, event_string(work, F_SUSPECT));
        }
        h->suspect_ns = min64(h->suspect_ns + event_dur(work), TIME_LIMIT);
    } else if (launch_ts == NONE && !event_flag(work, F_UNPROMPTED)) {
        h->unlaunched++;
        h->unlaunched_ns = min64(h->unlaunched_ns + event_dur(work), TIME_LIMIT);
    } else if (launch_ts != NONE && work->ts != NONE && work->ts < launch_ts - ROUNDING_NS &&
               !event_flag(catalog_source(catalog, work->src), F_LAUNCH_ESTIMATED)) {
        h->early++;
        h->earliest_ns = max64(h->earliest_ns, launch_ts - work->ts);
    }
    h->launched += launch_ts != NONE;
    h->work_ns = min64(h->work_ns + (is_suspect(work) ? 0 : event_dur(work)), TIME_LIMIT);
}

void health_free(struct health *h)
{
    buf_free(&h->suspect_name);
    buf_free(&h->suspect_reason);
}

int64_t sources_total(const struct catalog *catalog, const char *field)
{
    const struct event *record;
    int64_t total = 0;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++)
        total += min64(max64(event_int(record, field), 0), INT32_MAX);
    return total;
}

bool lacks_work(const struct event *source)
{
    return event_flag(source, F_HAS_HOLES) || event_flag(source, F_THINNED);
}

bool any_source_lacks_work(const struct catalog *catalog)
{
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++)
        if (lacks_work(record))
            return true;
    return false;
}

bool gaps_are_trusted(const struct event *source)
{
    return !lacks_work(source) && !event_flag(source, F_LAUNCH_ESTIMATED);
}
