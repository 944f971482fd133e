#include "step_grid.h"

#include "table/html/markup.h"
#include "whole_steps.h"

enum { MOST_SOURCES = 256, MOST_STEPS = 400, MOST_CELLS = 6144 };

struct source {
    int64_t src, rank;
    double compute_ns;
};

static int by_compute(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return a->compute_ns != b->compute_ns ? (a->compute_ns < b->compute_ns ? 1 : -1)
                                          : compare64(a->src, b->src);
}

static int by_rank(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return a->rank != b->rank ? compare64(a->rank, b->rank) : compare64(a->src, b->src);
}

/* Gives the sources that get a row, in order. Of too many, those that compute most. */
static struct map add_sources(struct buf *out, struct report *r)
{
    struct map all = MAP_OF(struct source), rows = MAP_OF(char);
    VEC(struct source) sources = {0};
    for (int64_t i = 0; i < r->steps.rows.end; i++) {
        const struct step_time step = step_time_at(&r->steps, i);
        struct source *source = map_intern(&all, IDS(step.src), NULL);
        *source = (struct source){step.src, event_int(catalog_source(r->catalog, step.src), F_RANK),
                                  source->compute_ns + (double)step.split.compute_ns};
    }
    map_each (const struct source, source, &all)
        vec_push(&sources, *source);
    json_key(out, "sourceCount"), json_int(out, (int64_t)sources.n);
    vec_sort(&sources, by_compute);
    sources.n = sources.n < MOST_SOURCES ? sources.n : MOST_SOURCES;
    vec_sort(&sources, by_rank);
    json_key(out, "sources"), json_open(out, '[');
    vec_each (const struct source, source, &sources) {
        map_intern(&rows, IDS(source->src), NULL);
        json_open(out, '[');
        json_int(out, source->src);
        json_int(out, source->rank);
        buf_char(out, ']');
    }
    buf_char(out, ']');
    free(sources.at);
    map_free(&all);
    return rows;
}

/* A cell is [row, wall, compute, communication alone, copies alone, idle, unknown]. */
static void add_cell(struct buf *out, int64_t row, const struct step_split *s)
{
    json_open(out, '[');
    json_int(out, row);
    json_int(out, s->wall_ns);
    json_int(out, s->compute_ns);
    json_int(out, s->exposed_comm_ns);
    json_int(out, s->busy_ns - s->compute_ns - s->exposed_comm_ns);
    json_int(out, s->idle_ns - s->unseen_ns);
    json_int(out, s->unseen_ns);
    buf_char(out, ']');
}

static void add_step(struct buf *out, struct step_times *steps, const struct whole_step *step,
                     const struct map *rows, int64_t origin)
{
    const struct step_time *slowest = &step->slowest;
    json_open(out, '{');
    json_key(out, "step"), json_int(out, slowest->step);
    json_key(out, "from"), json_int(out, slowest->first_ts - origin);
    json_key(out, "to"), json_int(out, slowest->last_ts - origin);
    json_key(out, "phase"), json_text(out, str_of(step_phase_name(slowest->phase)));
    json_key(out, "remark"), json_text(out, str_of(slowest->is_partial   ? "partial"
                                                   : slowest->is_outlier ? "outlier"
                                                                         : ""));
    json_key(out, "cells"), json_open(out, '[');
    for (int64_t i = step->first_row; i < step->end_row; i++) {
        const struct step_time own = step_time_at(steps, i);
        const void *row = map_find(rows, IDS(own.src));
        if (row)
            add_cell(out, (int64_t)map_index(row), &own.split);
    }
    buf_text(out, "]}");
}

void step_grid_print(struct report *r, int64_t origin)
{
    struct buf *out = figure_start("steps");
    struct map rows = add_sources(out, r);
    const int64_t most = min64(MOST_STEPS, MOST_CELLS / max64((int64_t)rows.values.n, 1)),
                  stride = max64((r->steps.numbers + most - 1) / most, 1);
    struct whole_step step = {0}, slowest = {0};
    json_key(out, "stride"), json_int(out, stride);
    json_key(out, "isOnHost"), json_int(out, !r->overview.work);
    json_key(out, "median"), json_int(out, r->steps.all.median_ns);
    json_key(out, "steps"), json_open(out, '[');
    /* Of too many steps, the slowest of each run stands for it, so that no spike is lost. */
    for (int64_t seen = 0; whole_step_next(&r->steps, &step);) {
        if (seen % stride == 0 || step.slowest.split.wall_ns > slowest.slowest.split.wall_ns)
            slowest = step;
        if (++seen % stride == 0 || step.end_row == r->steps.rows.end)
            add_step(out, &r->steps, &slowest, &rows, origin);
    }
    buf_char(out, ']');
    figure_end();
    map_free(&rows);
}
