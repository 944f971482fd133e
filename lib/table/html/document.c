#include "table/html/document.h"

#include "io/output.h"
#include "table/html/markup.h"
#include "table/names.h"

enum { TITLE_WIDTH = 300 };

/* Each file uses only those above it. */
/* clang-format off */
static const char style[] =
#include "table/html/page.css.inc"
#include "table/html/tables.css.inc"
    ;

static const char script[] =
#include "table/html/dom.js.inc"
#include "table/html/units.js.inc"
#include "table/html/tables.js.inc"
    ;
/* clang-format on */

void document_open(struct str title, const char *own_style)
{
    struct buf *out = output();
    title = text_fit(title, TITLE_WIDTH);
    buf_text(out, "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport "
                  "content=\"width=device-width,initial-scale=1\">\n"
                  "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
                  "'unsafe-inline';script-src 'unsafe-inline'\">\n<title>");
    html_text(out, title);
    buf_printf(out, "</title>\n<style>\n%s%s</style></head><body><main>\n<h1>", style, own_style);
    html_prose(out, title);
    buf_text(out, "</h1>\n");
}

void document_close(const char *own_script)
{
    buf_printf(output(),
               "<footer>Made by traceweir %s. Click a column's heading to sort, and a shortened "
               "name to see all of it.</footer></main>\n<script>\n%s%s</script></body></html>\n",
               TRACEWEIR_VERSION, script, own_script);
}

void section_open(const char *id, const char *title)
{
    buf_printf(output(), "<section><h2 id=\"%s\">%s</h2>\n", id, title);
}

void section_close(void)
{
    buf_text(output(), "</section>\n");
}
