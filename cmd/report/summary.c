/* The default report: the heads of three views, on one screen. */
#include "fencing.h"

enum {
    DEVICE_ROWS = 8,
    FEWEST_KERNEL_ROWS = 5,
    MOST_KERNEL_ROWS = 12,
    ADVICE_ROWS = 3,
    OTHER_LINES = 24
};

static void print_part(struct report *r, const struct view *view, void *state, int64_t rows,
                       struct table *t)
{
    const int64_t asked = r->layout.top;
    r->layout.section = view->name;
    r->layout.top = view == &kernels_view                            ? or_else(asked, rows)
                    : r->layout.format->page || view == &advice_view ? rows
                                                                     : NONE;
    view->print(state, r, t);
    r->layout.top = asked;
}

void print_summary(struct report *r)
{
    static const struct view *const parts[] = {&devices_view, &kernels_view, &advice_view,
                                               &fencing_view};
    void *states[COUNT(parts)];
    struct table t = {.layout = &r->layout};
    struct buf headline = {0};
    report_read(r, parts, states, COUNT(parts));
    overview_headline(&r->overview, r->catalog, &headline);
    table_note(&t, "%s", buf_cstr(&headline));
    buf_free(&headline);

    const int64_t room = (int64_t)r->layout.height - OTHER_LINES -
                         min64((int64_t)r->overview.devices.n, DEVICE_ROWS);
    print_part(r, parts[0], states[0], DEVICE_ROWS, &t);
    print_part(r, parts[1], states[1], min64(max64(room, FEWEST_KERNEL_ROWS), MOST_KERNEL_ROWS),
               &t);
    print_part(r, parts[2], states[2], ADVICE_ROWS, &t);
    parts[3]->print(states[3], r, &t);
    overview_note_marks(&r->overview, &t);
    overview_note_caveats(&r->overview, r->catalog, &t);
    report_note_next_step(r, &t);
}
