/*
 * Why ranks wait for each other: some are slow, or their sends and receives leave a bubble.
 *
 * Someone is always last, and the stages of a healthy pipeline all wait for each other. So it takes
 * two things to name a rank. It is the root of far more waiting than the typical rank, and it has
 * less time to spare than the typical rank: it stalls less, or computes more.
 */
#include "straggler.h"

#include "analysis/collective.h"

enum { TIMES_THE_TYPICAL = 3, NEARLY_AS_BAD = 4 };

/* Of the ranks that communicate, the median of each figure. */
struct typical {
    double caused_ns, stall_ns, own_ns, compute_ns, idle_ns;
};

struct stragglers {
    struct typical typical;
    const struct rank_time *worst; /* NULL if none stands out */
    VEC(int64_t) ranks;            /* the others that are nearly as bad */
    double caused_ns;              /* by it and them */
};

static double caused_of(const struct rank_time *r)
{
    return r->certain_ns;
}

/* Negated, so that of two ranks the typical one is, here too, the one that is not slow. */
static double minus_stall_of(const struct rank_time *r)
{
    return -(double)r->comm.stall_ns;
}

static double own_time_of(const struct rank_time *r)
{
    return (double)(r->span_ns - r->comm.stall_ns);
}

static double compute_of(const struct rank_time *r)
{
    return (double)or_else(r->compute_ns, 0);
}

static double idle_of(const struct rank_time *r)
{
    return (double)or_else(r->idle_ns, 0);
}

static int by_real(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int by_number(const void *left, const void *right)
{
    return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

static double lower_median(const struct rank_times *ranks, double (*of)(const struct rank_time *))
{
    VEC(double) values = {0};
    vec_each (const struct rank_time, r, &ranks->rows)
        if (r->calls)
            vec_push(&values, of(r));
    vec_sort(&values, by_real);
    const double median = values.n ? values.at[(values.n - 1) / 2] : 0;
    free(values.at);
    return median;
}

/* Findings count in sums over devices, of which a run on hosts has none. */
static int64_t for_findings(const struct findings *f, double summed_ns)
{
    return rounded(summed_ns / fmax((double)f->report->ranks.communicating, 1) *
                   (double)f->devices);
}

/* A rank may also stall less because its capture is shorter, as that of a pipeline's last stage is.
 */
static double slower_by(const struct typical *typical, const struct rank_time *r)
{
    return fmax(
        compute_of(r) - typical->compute_ns,
        fmin(typical->stall_ns - (double)r->comm.stall_ns, own_time_of(r) - typical->own_ns));
}

static bool stands_out(const struct typical *typical, const struct rank_time *r)
{
    return r->times_late > 1 && r->certain_ns > 0 &&
           r->certain_ns >= TIMES_THE_TYPICAL * typical->caused_ns &&
           100 * slower_by(typical, r) >= (double)r->span_ns;
}

static bool is_nearly_as_bad(const struct stragglers *s, const struct rank_time *r)
{
    return stands_out(&s->typical, r) && NEARLY_AS_BAD * r->certain_ns >= s->worst->certain_ns &&
           2 * slower_by(&s->typical, r) >= slower_by(&s->typical, s->worst);
}

/* Adds the others to the worst. False if they are only the tail of a crowd. */
static bool gather_slow(struct stragglers *s, const struct rank_times *ranks)
{
    double above_typical = 0, next_worst = 0;
    vec_each (const struct rank_time, r, &ranks->rows) {
        above_typical += fmax(0, r->certain_ns - s->typical.caused_ns);
        if (!is_nearly_as_bad(s, r)) {
            next_worst = fmax(next_worst, r->certain_ns);
            continue;
        }
        s->caused_ns += r->certain_ns;
        if (r->rank != NONE && r->rank != s->worst->rank)
            vec_push(&s->ranks, r->rank);
    }
    vec_sort(&s->ranks, by_number);
    return TIMES_THE_TYPICAL * s->caused_ns >= above_typical ||
           s->worst->certain_ns >= 2 * NEARLY_AS_BAD * next_worst;
}

static struct stragglers find_stragglers(const struct findings *f)
{
    const struct rank_times *ranks = &f->report->ranks;
    struct stragglers s = {
        .typical = {lower_median(ranks, caused_of), -lower_median(ranks, minus_stall_of),
                    lower_median(ranks, own_time_of), lower_median(ranks, compute_of),
                    lower_median(ranks, idle_of)}};
    vec_each (const struct rank_time, r, &ranks->rows)
        if (stands_out(&s.typical, r) && (!s.worst || r->certain_ns > s.worst->certain_ns))
            s.worst = r;
    if (s.worst && !(gather_slow(&s, ranks) && finding_matters(f, for_findings(f, s.caused_ns))))
        s.worst = NULL;
    return s;
}

/* A straggler makes the bubble of the others. What it suffers itself would remain without it. */
static double bubble_of(const struct findings *f, const struct stragglers *s)
{
    const struct rank_times *ranks = &f->report->ranks;
    const double all = (double)ranks->total.bubble_stall_ns,
                 bubble = s->worst ? fmin(all, (double)s->worst->comm.bubble_stall_ns *
                                                   (double)ranks->communicating)
                                   : all;
    return finding_matters(f, for_findings(f, bubble)) ? bubble : 0;
}

int64_t waiting_explained(const struct findings *f)
{
    const struct stragglers s = find_stragglers(f);
    const double explained = bubble_of(f, &s) + (s.worst ? s.caused_ns : 0);
    free(s.ranks.at);
    return for_findings(f, fmin(explained, (double)f->report->ranks.total.stall_ns));
}

static void say_against_typical(struct findings *f, const char *what, double own, double typical)
{
    say_time(f, what, rounded(own));
    say_time(f, " against a typical ", rounded(typical));
}

/* Balancing evens out ranks that run one program. It does nothing for a stage with more layers. */
static bool has_faster_twins(const struct rank_times *ranks, const struct rank_time *slow,
                             double by_ns)
{
    int64_t twins = 0, faster = 0;
    vec_each (const struct rank_time, r, &ranks->rows) {
        twins += r->pieces == slow->pieces;
        faster += r->pieces == slow->pieces && compute_of(r) < compute_of(slow) - by_ns;
    }
    return 2 * faster >= twins;
}

static void say_reason(struct findings *f, const struct stragglers *s)
{
    const struct rank_time *r = s->worst;
    const double slower = slower_by(&s->typical, r);
    if (2 * r->worst_ns > r->caused_ns) {
        say_time(f, " Look first at what it did before the one collective that cost ",
                 rounded(r->worst_ns));
    } else if (2 * (compute_of(r) - s->typical.compute_ns) > slower) {
        say_against_typical(f, " It computes for ", compute_of(r), s->typical.compute_ns);
        buf_text(&f->text, ": give it less work, or compare it with another rank by eventdiff");
        if (r->device != NONE && has_faster_twins(&f->report->ranks, r, slower / 2))
            cure_by(f, CHANGE_BALANCE, NULL, NO_STR, 0);
    } else if (2 * (idle_of(r) - s->typical.idle_ns) > slower) {
        say_against_typical(f, " It is idle for ", idle_of(r), s->typical.idle_ns);
        buf_text(&f->text, r->device == NONE ? ": see report ranges --by rank"
                                             : ": see what its host does, in report gaps");
    } else {
        buf_text(&f->text, " For what it does meanwhile, see report ranges --by rank");
    }
    buf_char(&f->text, '.');
}

static void tell_stragglers(struct findings *f, const struct stragglers *s)
{
    const struct rank_times *ranks = &f->report->ranks;
    buf_text(&f->text, 2 * ranks->lacking > ranks->calls ? "The other captured ranks wait for "
                                                         : "The others wait for ");
    buf_rank_label(&f->text, ranks, f->report->catalog, s->worst);
    say_time(f, ", which caused ", rounded(s->worst->certain_ns));
    say_time(f, " of the ", ranks->total.wait_ns);
    buf_text(&f->text, " of waiting.");
    say_reason(f, s);
    if (s->ranks.n) {
        buf_text(&f->text, s->ranks.n > 1 ? " Also slow: ranks " : " Also slow: rank ");
        buf_ranks(&f->text, s->ranks.at, s->ranks.n);
        buf_char(&f->text, '.');
    }
    /* Without them, the run would be shorter by as much as each of the others waits for them. */
    const double others = fmax((double)ranks->communicating - 1 - (double)s->ranks.n, 1);
    f->next.is_upper_bound = !f->next.changes.n;
    finding_add(
        f, str_of("straggler"),
        rounded(fmin(s->caused_ns, (double)ranks->total.stall_ns) / others * (double)f->devices));
}

static void tell_bubble(struct findings *f, const struct stragglers *s, double bubble)
{
    const struct rank_times *ranks = &f->report->ranks;
    const struct comm_split *c = &ranks->total;
    say_time(f, s->worst ? "Apart from the straggler, a rank waits " : "A rank waits ",
             rounded(bubble / (double)ranks->communicating));
    buf_printf(&f->text,
               " in sends and receives with nothing to compute, %.0f%% of its communication. "
               "Between pipeline stages that "
               "is the bubble: use more microbatches, an interleaved schedule or fewer stages. "
               "Elsewhere, even out the work between exchanges.",
               100 * bubble /
                   ((double)c->transfer_ns + (double)c->wait_ns + (double)c->unsplit_ns));
    f->next.is_upper_bound = true;
    finding_add(f, str_of("bubble"), for_findings(f, bubble));
}

static void conclude(void *state, struct findings *f)
{
    const struct stragglers s = find_stragglers(f);
    const double bubble = bubble_of(f, &s);
    (void)state;
    if (s.worst)
        tell_stragglers(f, &s);
    if (bubble > 0)
        tell_bubble(f, &s, bubble);
    free(s.ranks.at);
}

const struct rule straggler_rule = {.conclude = conclude};
