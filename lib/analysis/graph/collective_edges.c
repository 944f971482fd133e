/*
 * A member of a collective ends when those that it needs have come and its transfer is done. Whom
 * it needs, and how long it waited, is what mergedevices found.
 *
 *     rank 0   [ waiting ....... | transfer ]
 *     rank 1                     [ transfer ]
 *                                ^ all have come
 *
 * A call such as MPI_Waitall completes several transfers, and each has the call's times. They end
 * together: when everyone has come that any of them needs, and the last one's transfer is done.
 */
#include "analysis/graph/build.h"

struct member_order {
    int64_t group, source, work;
};

struct grouped_member {
    struct collective_member member;
    bool is_last;
};

struct group {
    VEC(struct collective_member) members;
    bool is_on_one_clock;
};

void collective_see(struct graph *g, const struct graph_source *s, const struct event *e,
                    int64_t work)
{
    const int64_t group = event_has(e, F_MERGED) ? NONE : event_int(e, F_GROUP);
    const struct collective_member member = {
        work,
        group == NONE ? NONE : event_time(e, F_WAIT_NS),
        event_time(e, F_POSTED_TS),
        (int32_t)map_index(s),
        (enum member_needs)(1 + str_choice(event_string(e, F_NEEDS).bytes, "all|root")),
        event_flag(e, F_ROOT)};
    sorter_add(g->members, KEY(group, member.source, work), BYTES(member), NO_STR);
    if (group == NONE)
        return;
    g->was_merged_apart |= g->segment_with_groups && g->segment_with_groups != g->segment;
    g->segment_with_groups = g->segment;
    g->unjudged_collectives += !event_has(e, F_MEMBERS);
}

struct array collective_members(struct graph *g, struct sorter *moments)
{
    struct array all = {0};
    for (const struct item *item; (item = sorter_next(g->members));) {
        const int64_t group = KEY_AS(struct member_order, item->key).group;
        struct grouped_member m = {*(const struct collective_member *)item->data, false};
        struct graph_source *s = source_at(g, m.member.source);
        m.is_last = group == NONE || !(item = sorter_peek(g->members)) ||
                    KEY_AS(struct member_order, item->key).group != group;
        if (m.member.posted_ts != NONE)
            moment_add(moments, s,
                       launching_group(&s->activity, work_at(&s->activity, m.member.work)),
                       m.member.posted_ts);
        ARRAY_PUSH(&all, m);
    }
    return all;
}

/* The point from which the others can count on the member. */
static int64_t arrival_of(struct graph *g, const struct collective_member *m)
{
    struct graph_source *s = source_at(g, m->source);
    const int64_t posted =
        m->posted_ts == NONE
            ? NONE
            : graph_thread_point(g, s,
                                 launching_group(&s->activity, work_at(&s->activity, m->work)),
                                 m->posted_ts);
    return or_else(posted, start_point(s, m->work));
}

static int64_t add_all_in(struct graph *g, const struct group *group)
{
    int64_t latest = NONE;
    vec_each (const struct collective_member, m, &group->members)
        latest = max64(latest, point_at(g, arrival_of(g, m))->ts);
    const int64_t all_in = graph_add_point(g, source_at(g, group->members.at[0].source), latest,
                                           POINT_OF_COLLECTIVE, NO_THREAD);
    vec_each (const struct collective_member, m, &group->members) {
        const int64_t arrival = arrival_of(g, m), early_ns = latest - point_at(g, arrival)->ts;
        /* On another clock, it came as much before the last as it waited. The rest is the skew. */
        if (group->is_on_one_clock)
            graph_add_latency(g, arrival, all_in, EDGE_NOT_BEFORE, IN_ALL);
        else
            graph_add_length(g, arrival, all_in, EDGE_OTHER_CLOCK,
                             early_ns - or_else(m->wait_ns, 0), IN_ALL);
    }
    return all_in;
}

static void link_member(struct graph *g, const struct group *group,
                        const struct collective_member *m, int64_t needed)
{
    struct graph_source *s = source_at(g, m->source);
    const struct work w = *work_at(&s->activity, m->work);
    const int64_t last = detail_at(s, m->work)->ends_with, end = end_point(s, last);
    const bool waits = needed != NONE && m->wait_ns != NONE;
    const int64_t wait_ns = waits ? max64(detail_at(s, last)->wait_ns, 0) : 0,
                  transfer = max64(w.end - w.ts - wait_ns, 0);
    if (last == m->work)
        graph_add_length(g, start_point(s, m->work), end, EDGE_RUN, transfer, IN_ALL);
    else
        graph_add_latency(g, end, end_point(s, m->work), EDGE_NOT_BEFORE, IN_ALL);
    if (!waits || (last != m->work && !group->is_on_one_clock))
        return;
    if (group->is_on_one_clock) {
        graph_add_length(g, needed, end, EDGE_RUN, transfer, IN_ALL);
        return;
    }
    /* A point of its own, on its own clock, at which the others had come. */
    const int64_t ready = graph_add_point(g, s, w.end - transfer, POINT_OF_COLLECTIVE, NO_THREAD);
    graph_add_length(g, needed, ready, EDGE_OTHER_CLOCK, NONE, IN_ALL);
    graph_add_length(g, ready, end, EDGE_RUN, transfer, IN_ALL);
}

/* On one clock, no member ends before one that it needs has come. */
static bool is_in_order(struct graph *g, const struct group *group)
{
    int64_t last_arrival = NONE, first_end = INT64_MAX;
    vec_each (const struct collective_member, m, &group->members) {
        last_arrival = max64(last_arrival, point_at(g, arrival_of(g, m))->ts);
        if (m->needs == NEEDS_ALL)
            first_end = min64(first_end, work_at(&source_at(g, m->source)->activity, m->work)->end);
    }
    return first_end >= last_arrival;
}

static void link_group(struct graph *g, struct group *group)
{
    int64_t all_in = NONE, root = NONE;
    group->is_on_one_clock = is_in_order(g, group);
    vec_each (const struct collective_member, m, &group->members) {
        const struct event *source =
            catalog_source(stream_catalog(g->in), source_at(g, m->source)->activity.src);
        group->is_on_one_clock &=
            m->source == group->members.at[0].source || !event_flag(source, F_CLOCKS_DISAGREE);
        root = m->is_root ? arrival_of(g, m) : root;
    }
    vec_each (const struct collective_member, m, &group->members) {
        if (m->needs == NEEDS_ALL && all_in == NONE && group->members.n > 1)
            all_in = add_all_in(g, group);
        /* On another clock, a root that was not waited for may have come at any time before. */
        const bool needs_root =
            m->needs == NEEDS_ROOT && !m->is_root && (group->is_on_one_clock || m->wait_ns > 0);
        link_member(g, group, m, m->needs == NEEDS_ALL ? all_in : needs_root ? root : NONE);
    }
}

static bool is_same_call(struct activity *a, int64_t work, int64_t other)
{
    const struct work first = *work_at(a, work), second = *work_at(a, other);
    return first.stream == NO_STREAM && second.stream == NO_STREAM &&
           first.thread == second.thread && first.ts == second.ts && first.end == second.end;
}

static void join_transfers_of_calls(struct graph_source *s)
{
    struct activity *a = &s->activity;
    for (int64_t from = 0, to; from < a->by_start.end; from = to) {
        int64_t last = work_by_start(a, from);
        for (to = from + 1; to < a->by_start.end && is_same_call(a, last, work_by_start(a, to));
             to++)
            if (detail_at(s, work_by_start(a, to))->wait_ns > detail_at(s, last)->wait_ns)
                last = work_by_start(a, to);
        for (int64_t at = from; to - from > 1 && at < to; at++)
            ARRAY_EDIT(struct work_detail, &s->details, work_by_start(a, at))->ends_with = last;
    }
}

void collective_edges_add(struct graph *g, struct array *members)
{
    struct group group = {0};
    map_each (struct graph_source, s, &g->sources)
        join_transfers_of_calls(s);
    for (int64_t i = 0; i < members->end; i++) {
        const struct grouped_member m = *ARRAY_GET(struct grouped_member, members, i);
        vec_push(&group.members, m.member);
        if (!m.is_last)
            continue;
        link_group(g, &group);
        group.members.n = 0;
    }
    free(group.members.at);
}
