#include "headline.h"

#include "table/page.h"

/* Ranks that meet in a collective take alike; less than this apart, none is slower. */
enum { ALIKE_WITHIN_PCT = 1 };
/* With FLOPs for less of the kernel time than this, an MFU says nothing of the model. */
enum { MFU_FROM_KNOWN_PCT = 10 };

static void say_share(struct buf *text, bool *is_first, int64_t part, int64_t whole,
                      const char *what)
{
    const double share = percent(part, whole);
    if (share >= 0.5)
        buf_printf(text, "%s%.0f%% %s", *is_first ? " Of that: " : ", ", share, what);
    *is_first &= !(share >= 0.5);
}

static void say_split(struct buf *text, const struct step_split *s, bool is_on_host)
{
    /* Steps that overlap on the device are together busy for longer than they last. */
    const int64_t whole = s->busy_ns + s->idle_ns;
    bool is_first = true;
    say_share(text, &is_first, s->compute_ns, whole, "compute");
    say_share(text, &is_first, s->exposed_comm_ns, whole, "communication alone");
    say_share(text, &is_first, s->busy_ns - s->compute_ns - s->exposed_comm_ns, whole,
              "copies alone");
    say_share(text, &is_first, s->idle_ns - s->unseen_ns, whole,
              is_on_host ? "outside any operator" : "idle");
    say_share(text, &is_first, s->unseen_ns, whole, "unknown (before the first recorded work)");
    buf_text(text, is_first ? "" : ".");
}

static void say_rates(struct buf *text, const struct step_split *s)
{
    const double known = percent(s->with_peak_ns, s->kernel_ns);

    if (!isnan(step_mfu_pct(s)) && known < MFU_FROM_KNOWN_PCT)
        buf_printf(text, " MFU is unknown, as are the FLOPs of %.0f%% of kernel time.",
                   floor(100 - known));
    else if (!isnan(step_mfu_pct(s)))
        buf_printf(text, " MFU %.*f%%, with the FLOPs of %.0f%% of kernel time known.",
                   step_mfu_pct(s) < 1 ? 2 : 1, step_mfu_pct(s), known);
    if (!isnan(step_tokens_per_s(s)))
        buf_printf(text, " %.0f tokens/s.", step_tokens_per_s(s));
}

static void note_phase(const struct report *r, enum step_phase phase, struct table *t)
{
    const struct step_times *steps = &r->steps;
    const struct step_spread *spread = &steps->by_phase[phase];
    struct buf text = {0};
    buf_printf(&text, "Step time%s%s%s: ", phase ? ", " : "", phase ? step_phase_name(phase) : "",
               steps->is_guessed ? " (steps guessed by findsteps)" : "");
    buf_duration(&text, (double)spread->median_ns);
    if (spread->count > 1) {
        buf_printf(&text, " (median of %" PRId64 ", from ", spread->count);
        buf_duration(&text, (double)spread->min_ns);
        buf_text(&text, " to ");
        buf_duration(&text, (double)spread->max_ns);
        buf_text(&text, ").");
    } else {
        buf_text(&text, " (one step).");
    }
    say_split(&text, &spread->usual, !r->overview.work);
    say_rates(&text, &spread->usual);
    table_note(t, "%s", buf_cstr(&text));
    buf_free(&text);
}

void headline_note_steps(const struct report *r, struct table *t)
{
    for (enum step_phase phase = PHASE_NONE; phase < PHASE_COUNT; phase++)
        if (r->steps.by_phase[phase].count)
            note_phase(r, phase, t);
}

struct pace {
    int64_t src;
    double steps, wall_ns, compute_ns;
};

static void buf_source_label(struct buf *b, const struct catalog *catalog, int64_t src)
{
    const int64_t rank = event_int(catalog_source(catalog, src), F_RANK);
    buf_printf(b, "%s %" PRId64, rank == NONE ? "source" : "rank", or_else(rank, src));
}

static struct map paces_of(struct step_times *steps)
{
    struct map paces = MAP_OF(struct pace);
    for (int64_t i = 0; i < steps->rows.end; i++) {
        const struct step_time step = step_time_at(steps, i);
        if (step.is_partial)
            continue;
        struct pace *pace = map_intern(&paces, IDS(step.src), NULL);
        *pace = (struct pace){step.src, pace->steps + 1, pace->wall_ns + (double)step.split.wall_ns,
                              pace->compute_ns + (double)step.split.compute_ns};
    }
    map_each (struct pace, pace, &paces) {
        pace->wall_ns /= pace->steps;
        pace->compute_ns /= pace->steps;
    }
    return paces;
}

static void say_against_others(struct buf *text, double own, double sum, size_t count)
{
    buf_duration(text, own);
    buf_text(text, " against ");
    buf_duration(text, (sum - own) / (double)(count - 1));
}

void headline_note_slowest(struct report *r, struct table *t)
{
    struct map paces = paces_of(&r->steps);
    const struct pace *slowest = map_at(&paces, 0), *busiest = slowest;
    const size_t count = paces.values.n;
    struct pace sum = {0};
    struct buf text = {0};
    map_each (const struct pace, pace, &paces) {
        slowest = pace->wall_ns > slowest->wall_ns ? pace : slowest;
        busiest = pace->compute_ns > busiest->compute_ns ? pace : busiest;
        sum.wall_ns += pace->wall_ns;
        sum.compute_ns += pace->compute_ns;
    }
    if (count > 1) {
        const bool is_alike =
            100 * slowest->wall_ns * (double)count < (100 + ALIKE_WITHIN_PCT) * sum.wall_ns;
        buf_text(&text, "Slowest: ");
        buf_source_label(&text, r->catalog, slowest->src);
        buf_text(&text, is_alike ? ", by under 1%" : ", a mean of ");
        if (!is_alike)
            say_against_others(&text, slowest->wall_ns, sum.wall_ns, count);
        buf_text(&text, ". Most compute: ");
        buf_source_label(&text, r->catalog, busiest->src);
        buf_text(&text, ", ");
        say_against_others(&text, busiest->compute_ns, sum.compute_ns, count);
        table_note(t, "%s. For who keeps the others waiting, see: report ranks.", buf_cstr(&text));
    }
    buf_free(&text);
    map_free(&paces);
}

void headline_note_all(struct report *r, struct table *t)
{
    health_note_essentials(&r->overview.health, r->catalog, t);
    headline_note_verdict(r, t);
    headline_note_steps(r, t);
    rank_times_note_split(&r->ranks, t);
    health_note_links(&r->overview.health, r->catalog, t);
    overview_note_stalls(&r->overview, t);
    overview_note_headline(&r->overview, r->catalog, t);
}
