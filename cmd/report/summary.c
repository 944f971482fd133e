#include "summary.h"

#include "fencing.h"
#include "headline.h"
#include "views/memory.h"

enum { DEVICES, KERNELS, COPIES, ADVICE, MEMORY, FENCING, PART_COUNT };
enum {
    DEVICE_ROWS = 8,
    FEWEST_KERNEL_ROWS = 5,
    MOST_KERNEL_ROWS = 12,
    COPY_ROWS = 3,
    COPIES_FROM_PCT = 1,
    ADVICE_ROWS = 3,
    OTHER_LINES = 24
};

static void print_part(struct part *part, struct printer *printer, int64_t rows)
{
    printer->section = part->view->name;
    printer->top = rows;
    table_print(&part->table, printer);
    table_free(&part->table);
}

static bool copies_matter(const struct overview *o)
{
    double copying = 0, busy = 0;
    vec_each (const struct device_usage, device, &o->devices) {
        copying += (double)device->class_ns[CLASS_MEMORY];
        busy += (double)device->busy_ns;
    }
    return 100 * copying >= COPIES_FROM_PCT * busy;
}

void print_summary(struct report *r, struct printer *printer, const char *by)
{
    struct part parts[PART_COUNT] = {
        {.view = &devices_view}, {.view = &kernels_view, .by = by}, {.view = &copies_view},
        {.view = &advice_view},  {.view = &memory_summary_view},    {.view = &fencing_view}};
    struct table lead = {0}, *notes = &parts[FENCING].table;
    const int64_t asked = printer->top;
    r->wants_steps = true;
    report_read(r, parts, PART_COUNT);
    headline_note_all(r, &lead);
    table_print(&lead, printer);

    const int64_t room = (int64_t)printer->height - OTHER_LINES - 2 * (int64_t)lead.notes.n -
                         min64((int64_t)r->overview.devices.n, DEVICE_ROWS);
    table_free(&lead);
    const bool is_memory_alone = parts[MEMORY].table.rows.count && !r->overview.work;
    print_part(&parts[MEMORY], printer, printer->format->page ? DEVICE_ROWS : NONE);
    /* The step's own figures say all that the row of a lone device would. */
    if (!printer->format->page || r->overview.devices.n > 1 || !r->steps.all.count)
        print_part(&parts[DEVICES], printer, printer->format->page ? DEVICE_ROWS : NONE);
    table_free(&parts[DEVICES].table);
    print_part(&parts[KERNELS], printer,
               or_else(asked, min64(max64(room, FEWEST_KERNEL_ROWS), MOST_KERNEL_ROWS)));
    if (printer->format->page && copies_matter(&r->overview))
        print_part(&parts[COPIES], printer, COPY_ROWS);
    table_free(&parts[COPIES].table);
    print_part(&parts[ADVICE], printer, ADVICE_ROWS);

    overview_note_caveats(&r->overview, r->catalog, notes);
    if (!is_memory_alone)
        report_note_next_step(r, notes);
    print_part(&parts[FENCING], printer, NONE);
}
