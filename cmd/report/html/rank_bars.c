#include "rank_bars.h"

#include "table/html/markup.h"

enum { MOST_BARS = 128, ROOMY_UP_TO = 16 };
enum segment { COMPUTE, TRANSFER, UNSPLIT, WAIT, BUBBLE, REST, PART_COUNT };

static const struct {
    const char *class, *title;
} parts[PART_COUNT] = {{"c0", "compute"},
                       {"c1", "transfer"},
                       {"unsplit", "transfer or waiting"},
                       {"waiting", "waiting in collectives"},
                       {"bubble", "waiting in sends and receives"},
                       {"c3", "the rest"}};

struct bar {
    const struct rank_time *rank;
    int64_t ns[PART_COUNT], whole_ns;
};

/* Of communication, only what no compute hides. Calls that cannot be split have a part of their
 * own. */
static struct bar bar_of(const struct rank_time *rank)
{
    const struct comm_split *c = &rank->comm;
    const int64_t compute = or_else(rank->compute_ns, 0),
                  moving = max64(rank->exposed_ns - c->stall_ns, 0),
                  unsplit = min64(c->unsplit_ns, moving),
                  whole = max64(rank->span_ns, compute + moving + c->stall_ns);
    return (struct bar){rank,
                        {compute, moving - unsplit, unsplit, c->stall_ns - c->bubble_stall_ns,
                         c->bubble_stall_ns, whole - compute - moving - c->stall_ns},
                        whole};
}

static int by_rank(const void *left, const void *right)
{
    const struct rank_time *a = ((const struct bar *)left)->rank,
                           *b = ((const struct bar *)right)->rank;
    return a->rank != b->rank ? compare64(a->rank, b->rank) : (a > b) - (a < b);
}

static double concern(const struct rank_time *rank)
{
    return rank->caused_ns + (double)rank->comm.stall_ns;
}

static int by_concern(const void *left, const void *right)
{
    const double a = concern(((const struct bar *)left)->rank),
                 b = concern(((const struct bar *)right)->rank);
    return a != b ? (a < b) - (a > b) : by_rank(left, right);
}

static void print_part(const char *class, const char *title, double ns, double longest)
{
    if (!(ns > 0))
        return;
    buf_printf(output(), "<i class=%s style=\"width:%.1f%%\" title=\"%s: ", class,
               100 * ns / longest, title);
    buf_duration(output(), ns);
    buf_text(output(), "\"></i>");
}

static void print_bar(const struct report *r, const struct bar *bar, int64_t longest,
                      double most_caused)
{
    struct buf *out = output(), label = {0};
    buf_rank_label(&label, &r->ranks, r->catalog, bar->rank);
    buf_text(out, "<span>");
    html_text(out, buf_str(&label));
    buf_text(out, "</span><span class=bar>");
    for (enum segment part = 0; part < PART_COUNT; part++)
        print_part(parts[part].class, parts[part].title, (double)bar->ns[part], (double)longest);
    buf_text(out, "</span><span class=bar>");
    /* The longest is short where all are small beside the run. */
    print_part("caused", "caused", bar->rank->caused_ns, fmax(most_caused, (double)longest / 4));
    buf_text(out, "</span><b>");
    if (bar->rank->caused_ns > 0)
        buf_duration(out, bar->rank->caused_ns);
    buf_text(out, "</b>\n");
    buf_free(&label);
}

static void print_limits(const struct report *r)
{
    struct table limits = {0};
    if (catalog_has_flag(r->catalog, F_CLOCKS_DISAGREE))
        table_note(&limits,
                   "The ranks' clocks disagree, so waiting is taken from how collectives end.");
    rank_times_tell_limits(&r->ranks, r->catalog, &limits);
    vec_each (char *, note, &limits.notes)
        html_paragraph("fault", str_of(*note));
    table_free(&limits);
}

void rank_bars_print(const struct report *r)
{
    VEC(struct bar) bars = {0};
    int64_t longest = 1;
    double most_caused = 0;
    bool is_drawn[PART_COUNT] = {0};
    vec_each (const struct rank_time, rank, &r->ranks.rows)
        vec_push(&bars, bar_of(rank));
    vec_sort(&bars, by_concern);
    bars.n = bars.n < MOST_BARS ? bars.n : MOST_BARS;
    vec_sort(&bars, by_rank);
    vec_each (const struct bar, bar, &bars) {
        longest = max64(longest, bar->whole_ns);
        most_caused = fmax(most_caused, bar->rank->caused_ns);
        for (enum segment part = 0; part < PART_COUNT; part++)
            is_drawn[part] |= bar->ns[part] > bar->whole_ns / 1000;
    }
    buf_printf(output(),
               "<div class=\"ranks%s\"><em></em><em>its own time</em><em>%s</em><em></em>\n",
               bars.n > ROOMY_UP_TO ? " dense" : "", most_caused > 0 ? "others wait for it" : "");
    vec_each (const struct bar, bar, &bars)
        print_bar(r, bar, longest, most_caused);
    buf_text(output(), "</div><p class=legend>");
    for (enum segment part = 0; part < PART_COUNT; part++)
        if (is_drawn[part])
            buf_printf(output(), "<span><i class=%s></i>%s</span>", parts[part].class,
                       parts[part].title);
    buf_text(output(), "</p><p class=note>Communication is drawn where no compute hides it.");
    if (bars.n < r->ranks.rows.n)
        buf_printf(output(), " Of %zu ranks, these %zu wait or cause waiting most.",
                   r->ranks.rows.n, bars.n);
    buf_text(output(), "</p>\n");
    print_limits(r);
    free(bars.at);
}
