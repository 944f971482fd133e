/*
 * Picks the filters. In full, with the optional ones in brackets:
 *
 *   trace2events | mergedevices | flowlink | findsteps | [eventselect] | [mergedevices --fold] |
 *   [utilization | whatif] | utilization | [hostopfilter] | [critpath] | report
 *
 * Where the traces fall into several parts, each goes through the start of this alone, and one more
 * mergedevices joins them. That comes as late as it can, since what follows it is not shared out
 * among the cores: after hostopfilter, unless a filter before that needs to see all ranks.
 */
#include "stages.h"

#include "base/number.h"
#include "kept.h"
#include "parts.h"

/* The most threads that trace2events can keep busy. */
enum { MOST_THREADS = 8 };

/* These list host events, or name short ones, of which hostopfilter keeps no record. */
#define VIEWS_OF_HOST_EVENTS "ops|host|launches|fences|memory|path"
/* The others compare devices or replay them, so they need each device's own work. */
#define VIEWS_TO_FOLD "summary|ops|kernels|advice"
#define KEYS_OF_A_DEVICE "device|rank|stream"

struct choices {
    const struct request *request;
    const char *view;
    bool is_page, folds, drops_host_events, finds_path;
    bool measures_each_part; /* before they are merged */
};

static bool is_given(const struct choices *c, const char *tool)
{
    return request_option(c->request, tool, NULL) != NULL;
}

static struct str printer_option(const struct request *r, const char *name)
{
    const struct passed_option *option =
        request_option(r, r->form == FORM_DIFF ? "eventdiff" : "report", name);
    return str_of(option ? option->value : "");
}

static struct choices choose(const struct request *r, bool is_tenstorrent)
{
    const struct str format = printer_option(r, "--format"), keys = printer_option(r, "--by");
    const bool is_flame_graph = str_is(format, "folded");
    const bool is_page = r->form == FORM_VIEW && str_is(format, "html") &&
                         (!r->view || strcmp(r->view, "summary") == 0);
    struct choices c = {
        .request = r, .view = r->form == FORM_WHATIF ? "prediction" : r->view, .is_page = is_page};
    const bool is_as_tt_perf_report = is_tenstorrent && !is_given(&c, "whatif") && !is_page;
    if (is_as_tt_perf_report && r->form == FORM_VIEW && !r->view && !keys.n && !is_flame_graph)
        c.view = "ops";
    const struct str view = str_of(c.view ? c.view : "summary");

    c.folds = request_option(r, "mergedevices", "--fold|--collective") ||
              (is_as_tt_perf_report && !r->never_folds && r->form != FORM_EVENTS &&
               str_choice(view, VIEWS_TO_FOLD) >= 0 && !str_has_any(keys, KEYS_OF_A_DEVICE));
    c.drops_host_events =
        is_given(&c, "hostopfilter") ||
        (r->form != FORM_EVENTS && !is_flame_graph && str_choice(view, VIEWS_OF_HOST_EVENTS) < 0);
    c.finds_path = str_is(view, "path") || ((is_page || r->form == FORM_EVENTS) && !c.folds);
    c.measures_each_part = !c.folds && !is_given(&c, "eventselect") && !is_given(&c, "whatif") &&
                           !request_option(r, "utilization", "--interval|--compiler-log");
    return c;
}

/* A stage with the options of all tools, and none of its own yet. */
static struct words *add_plain(struct pipeline *p, const struct choices *c, const char *tool,
                               bool is_quiet)
{
    struct words *stage = pipeline_add(p, tool);
    if (is_quiet || c->request->is_quiet)
        vec_push(stage, "-q");
    if (c->request->buffer_size) {
        vec_push(stage, "--buffer-size");
        vec_push(stage, c->request->buffer_size);
    }
    return stage;
}

static struct words *add(struct pipeline *p, const struct choices *c, const char *tool)
{
    struct words *stage = add_plain(p, c, tool, false);
    request_pass(c->request, tool, NULL, stage);
    return stage;
}

/* The fold has a mergedevices of its own, since it must come after flowlink. */
static void add_merge(struct pipeline *p, const struct choices *c)
{
    request_pass(c->request, "mergedevices", c->folds ? "--align" : NULL,
                 add_plain(p, c, "mergedevices", false));
}

static void add_fold(struct pipeline *p, const struct choices *c)
{
    struct words *stage = add_plain(p, c, "mergedevices", false);
    vec_push(stage, "--fold");
    request_pass(c->request, "mergedevices", "--collective", stage);
}

static void add_reader(struct pipeline *p, const struct choices *c, size_t part_count)
{
    struct words *stage = add(p, c, "trace2events");
    if (c->request->form != FORM_EVENTS)
        vec_push(stage, "--lean");
    if (c->request->is_dry_run)
        return;
    struct buf threads = {0};
    const int64_t share = (int64_t)c->request->jobs / max64(1, (int64_t)part_count);
    buf_int(&threads, max64(1, min64(share, MOST_THREADS)));
    vec_push(stage, "--jobs");
    vec_push(stage, kept(buf_str(&threads)));
    buf_free(&threads);
}

static void add_findsteps(struct pipeline *p, const struct choices *c)
{
    struct words *stage = add(p, c, "findsteps");
    vec_push(stage, "--unless-marked");
}

/* A saved stream skips a filter that it has been through, unless that is given an option. */
static bool needs(const struct choices *c, const struct part *part, const char *tool)
{
    return is_given(c, tool) || !part_has_had(part, tool);
}

static bool needs_measuring(const struct choices *c, const struct part *part)
{
    return needs(c, part, "utilization") || is_given(c, "flowlink") || is_given(c, "findsteps");
}

static struct pipeline *stages_of_part(const struct choices *c, const struct part *part,
                                       size_t part_count)
{
    struct pipeline *p = xzalloc(sizeof *p);
    p->bytes = part->bytes;
    p->trace = part_count > 1 ? part->files.at[0] : NULL;
    if (!part->is_stream)
        add_reader(p, c, part_count);
    /* One rank alone is only sorted. That its collectives have no partners is nothing to tell. */
    if (part_count == 1)
        add_merge(p, c);
    else if (!part->is_stream)
        add_plain(p, c, "mergedevices", true);
    if (needs(c, part, "flowlink"))
        add(p, c, "flowlink");
    if (needs(c, part, "findsteps") || is_given(c, "flowlink"))
        add_findsteps(p, c);
    if (c->measures_each_part && needs_measuring(c, part))
        add(p, c, "utilization");
    if (c->measures_each_part && c->drops_host_events && needs(c, part, "hostopfilter"))
        add(p, c, "hostopfilter");

    p->file = part->files.at[0];
    for (size_t i = 0; p->stages.n && i < part->files.n; i++)
        vec_push(&p->stages.at[0], part->files.at[i]);
    return p;
}

/* The filters that have to see all ranks, and those that must come after them. */
static void add_joint_stages(struct pipeline *p, const struct choices *c, const struct parts *parts)
{
    bool must_measure = is_given(c, "eventselect");
    vec_each (const struct part, part, &parts->all)
        must_measure |= needs_measuring(c, part);
    if (is_given(c, "eventselect"))
        add(p, c, "eventselect");
    if (is_given(c, "whatif")) {
        /* --roof and some keys need the ratings. */
        if (must_measure)
            add(p, c, "utilization");
        add(p, c, "whatif");
        if (c->request->form == FORM_WHATIF)
            return;
        must_measure = true;
    }
    if (c->folds)
        add_fold(p, c);
    if (must_measure)
        add(p, c, "utilization");
    if (c->drops_host_events)
        add(p, c, "hostopfilter");
}

/* All but the last stage. Frees the parts. */
static struct pipeline *stages_of_run(struct choices c, struct parts *parts)
{
    struct pipeline *p;
    /* The page of one trace shows its host too. That of many would take too long. */
    if (c.is_page && parts->all.n == 1)
        c.drops_host_events = is_given(&c, "hostopfilter");
    if (parts->all.n == 1) {
        p = stages_of_part(&c, parts->all.at, 1);
    } else {
        p = xzalloc(sizeof *p);
        vec_each (const struct part, part, &parts->all)
            vec_push(&p->inputs, stages_of_part(&c, part, parts->all.n));
        add_merge(p, &c);
    }
    if (!c.measures_each_part)
        add_joint_stages(p, &c, parts);
    if (c.finds_path)
        add(p, &c, "critpath");
    parts_free(parts);
    return p;
}

static struct pipeline *stages_of_diff(const struct request *r)
{
    struct parts sides[2];
    bool is_tenstorrent = true;
    const size_t count = r->operands.n == 1 ? 1 : COUNT(sides);
    for (size_t i = 0; i < count; i++) {
        sides[i] = parts_find(r, (struct words){.at = &r->operands.at[i], .n = 1});
        is_tenstorrent &= sides[i].is_tenstorrent;
    }
    const struct choices c = choose(r, is_tenstorrent);
    struct pipeline *p = xzalloc(sizeof *p);
    for (size_t i = 0; i < count; i++) {
        vec_push(&p->inputs, stages_of_run(c, &sides[i]));
        p->inputs.at[i]->trace = r->operands.at[i];
    }
    add(p, &c, "eventdiff");
    return p;
}

static struct pipeline *stages_of_one_run(const struct request *r)
{
    struct parts parts = parts_find(r, r->operands);
    const struct choices c = choose(r, parts.is_tenstorrent);
    struct pipeline *p = stages_of_run(c, &parts);
    if (r->form == FORM_EVENTS)
        return p;
    struct words *report = add_plain(p, &c, "report", false);
    if (c.view)
        vec_push(report, c.view);
    request_pass(r, "report", NULL, report);
    return p;
}

struct pipeline *stages_for(const struct request *r)
{
    struct pipeline *p = r->form == FORM_DIFF ? stages_of_diff(r) : stages_of_one_run(r);
    if (r->output) {
        struct words *last = &p->stages.at[p->stages.n - 1];
        vec_push(last, "-o");
        vec_push(last, r->output);
    }
    return p;
}
