#include "shell.h"

#include "table/html/document.h"
#include "table/html/markup.h"
#include "table/names.h"
#include "table/page.h"
#include "table/run_name.h"

enum { HEADLINE_WIDTH = 300 };

/* Each file uses only those above it, and those of every document. */
/* clang-format off */
static const char style[] =
#include "report/html/charts.css.inc"
    ;

static const char script[] =
#include "report/html/surface.js.inc"
#include "report/html/flame.js.inc"
#include "report/html/roofline.js.inc"
#include "report/html/memory.js.inc"
#include "report/html/lanes.js.inc"
#include "report/html/steps.js.inc"
#include "report/html/lanes_paint.js.inc"
#include "report/html/selection.js.inc"
#include "report/html/timeline.js.inc"
#include "report/html/page.js.inc"
    ;
/* clang-format on */

/* Their model is named if they are all of one. */
static void add_devices(struct buf *text, const struct report *r)
{
    struct escaped model = NO_ESCAPED;
    vec_each (const struct device_usage, d, &r->overview.devices) {
        const struct escaped own = catalog_device(r->catalog, d->src, d->device)->name;
        model = d == r->overview.devices.at || str_equal(own.bytes, model.bytes) ? own : NO_ESCAPED;
    }
    buf_text(text, r->overview.devices.n ? ", on " : ", with no device work");
    if (r->overview.devices.n)
        buf_counted(text, (int64_t)r->overview.devices.n, "device");
    buf_text(text, model.n ? ": " : "");
    buf_unescape(text, model);
}

void shell_open(const struct report *r)
{
    const struct overview *o = &r->overview;
    struct buf text = {0};
    buf_text(&text, stream_applied(r->in, "whatif") ? "Prediction: " : "");
    buf_run_name(&text, r->catalog, 0);
    document_open(buf_str(&text), style);
    buf_counted(buf_clear(&text), o->events, "event");
    if (o->last_ts != NONE) {
        buf_text(&text, " in ");
        buf_duration(&text, (double)(o->last_ts - o->first_ts));
    }
    add_devices(&text, r);
    html_paragraph("headline", text_fit(buf_str(&text), HEADLINE_WIDTH));
    buf_free(&text);
}

void shell_close(void)
{
    document_close(script);
}
