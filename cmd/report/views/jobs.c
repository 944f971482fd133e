#include "../view.h"

static const char *const phases[] = {"prefill", "decode", "unknown"};

#define COLUMNS(X)                                                                                 \
    X(phase, "phase", CELL_NAME, 0, 0)                                                             \
    X(jobs, "jobs", CELL_COUNT, 0, SUMMED)                                                         \
    X(ideal_ns, "ideal", CELL_NS, 0, SUMMED)                                                       \
    X(busy_ns, "busy", CELL_NS, 0, SUMMED)                                                         \
    X(wait_ns, "wait", CELL_NS, 0, SUMMED)                                                         \
    X(pt_active_pct, "PT active", CELL_PERCENT, 0, OF_PEAK)                                        \
    X(pt_active_wait_pct, "of wait", CELL_PERCENT, 0, OF_PEAK)                                     \
    X(doubtful, "doubtful", CELL_COUNT, 1, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

struct jobs {
    struct phase {
        int64_t jobs, busy_ns, wait_ns, doubtful;
        double ideal_ns, waited_ideal_ns; /* the second: of the jobs that have a wait */
    } phases[COUNT(phases)];
    double core_mhz;
};

static void *start(struct report *r)
{
    (void)r;
    return xzalloc(sizeof(struct jobs));
}

static void see(void *state, const struct event *e)
{
    struct jobs *j = state;
    if (e->kind != KIND_JOB)
        return;
    size_t index = 0;
    while (index + 1 < COUNT(phases) && !str_is(event_string(e, F_PHASE).bytes, phases[index]))
        index++;
    struct phase *phase = &j->phases[index];
    const int64_t wait = event_time(e, F_WAIT_NS);
    phase->jobs++;
    phase->doubtful += event_flag(e, F_DOUBTFUL);
    phase->busy_ns = add_ns(phase->busy_ns, or_else(event_time(e, F_BUSY_NS), 0));
    phase->wait_ns = add_ns(phase->wait_ns, or_else(wait, 0));
    accumulate(&phase->ideal_ns, event_real(e, F_IDEAL_NS));
    accumulate(&phase->waited_ideal_ns, wait == NONE ? 0 : event_real(e, F_IDEAL_NS));
    j->core_mhz = event_real(e, F_CORE_MHZ);
}

static void finish(void *state, struct report *r, struct table *t)
{
    const struct jobs *j = state;
    if (j->core_mhz == 0)
        report_lacks(r, "utilization --compiler-log", "jobs", true);
    TABLE_START(t, columns, ALL_ROWS);
    for (size_t i = 0; i < COUNT(phases); i++) {
        const struct phase *p = &j->phases[i];
        if (p->jobs)
            table_add(t, &(struct row){
                             .phase = WORD(phases[i]),
                             .jobs = INT(p->jobs),
                             .ideal_ns = INT(rounded(p->ideal_ns)),
                             .busy_ns = INT(p->busy_ns),
                             .wait_ns = INT(p->wait_ns ? p->wait_ns : NONE),
                             .pt_active_pct = REAL(100 * ratio(p->ideal_ns, (double)p->busy_ns)),
                             .pt_active_wait_pct =
                                 REAL(100 * ratio(p->waited_ideal_ns, (double)p->wait_ns)),
                             .doubtful = INT(p->doubtful)});
    }
    if (j->core_mhz > 0)
        table_note(t, "Ideal time is the compiler's cycles at %g MHz (--core-mhz).", j->core_mhz);
    free(state);
}

const struct view jobs_view = {"jobs",           "ideal against real time, for prefill and decode",
                               .start = start,   .see = see,
                               .finish = finish, .is_of_device = true};
