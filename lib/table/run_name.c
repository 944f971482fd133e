#include "table/run_name.h"

#include "table/homes.h"

static struct str last_parts(struct str path, int32_t folders)
{
    size_t from = path.n;
    while (from && (path.p[from - 1] != '/' || folders-- > 0))
        from--;
    return str_from(path, from);
}

void buf_run_name(struct buf *b, const struct catalog *catalog, int32_t folders)
{
    const struct event *record;
    struct buf raw = {0}, scratch = {0};
    struct str path = NO_STR;
    int64_t sources = 0;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++)
        if (record->kind == KIND_SOURCE && !sources++)
            path = unescape(event_string(record, F_PATH), &raw);
    if (!path.n || str_is(path, "-"))
        buf_text(b, "An unnamed run");
    else
        buf_add(b, last_parts(without_homes(path, &scratch), folders + (sources > 1)));
    if (path.n && sources > 1)
        buf_printf(b, " and %" PRId64 " more", sources - 1);
    buf_free(&raw);
    buf_free(&scratch);
}
