#include "analysis/graph/graph_warnings.h"

static void warn_of_launches(const struct graph *g)
{
    int64_t launchless = 0, estimated = 0;
    map_each (const struct graph_source, s, &g->sources)
        if (!s->activity.main_thread)
            *(s->activity.has_estimated_launches ? &estimated : &launchless) +=
                s->activity.unlinked;
    if (launchless)
        warning("%" PRId64 " pieces of work come from a trace with no launches, so the cause of "
                "their gaps is unknown; trace the runtime's calls",
                launchless);
    if (estimated)
        warning("the launch times of %" PRId64
                " pieces of work are only estimates, so the cause of their gaps is unknown",
                estimated);
    if (g->untimed)
        warning("%" PRId64 " pieces of work have no start time, and no part in the dependencies",
                g->untimed);
}

static void warn_of_ranks(const struct graph *g)
{
    const struct catalog *catalog = stream_catalog(g->in);
    const int64_t lone = sources_total(catalog, F_LONE_COLLECTIVES);
    size_t working = 0;
    map_each (const struct graph_source, s, &g->sources)
        working += s->activity.work.end > 0;
    if (working > 1 && !stream_applied(g->in, "mergedevices"))
        warning("the sources are not on one clock, nor their collectives matched; put mergedevices "
                "first");
    else if (g->unjudged_collectives)
        warning("the collectives do not say who waited for whom, so each keeps its length; put "
                "mergedevices first");
    if (catalog_has_flag(catalog, F_CLOCKS_DISAGREE))
        warning("the ranks' clocks disagree, so waiting for a rank is judged by the collectives' "
                "lengths, and the path stays on one rank; use mergedevices --align collectives");
    if (lone)
        warning("%" PRId64 " collectives lack members, so their waiting and their transfer cannot "
                "be told apart; give the traces of all ranks",
                lone);
}

void graph_warn(const struct graph *g)
{
    int64_t guessed = 0;
    if (g->last_point == NONE)
        warning("the stream has no work with a start time");
    if (stream_applied(g->in, "eventselect"))
        warning("eventselect has dropped events that others may have waited for, so causes and "
                "gains can differ from those of the whole stream");
    warn_of_launches(g);
    warn_of_ranks(g);
    if (g->cycles)
        warning("%" PRId64 " dependencies form cycles, as skewed clocks or mismatched collectives "
                "make them; what waited there keeps its recorded time",
                g->cycles);
    map_each (const struct graph_source, s, &g->sources)
        guessed += s->guessed_waits;
    if (guessed)
        inform("guessed %" PRId64 " wait%s that the trace does not spell out", guessed,
               guessed == 1 ? "" : "s");
}

void graph_write_guesses(const struct graph *g)
{
    map_each (const struct graph_source, s, &g->sources) {
        struct event record = event_of(KIND_SOURCE);
        if (!s->guessed_waits)
            continue;
        record.src = s->activity.src;
        struct buf *out = output();
        event_start(out, &record);
        put_int(out, F_GUESSED_WAITS, s->guessed_waits);
        event_end(out);
    }
}
