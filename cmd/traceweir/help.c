#include "help.h"

#include <unistd.h>

#include "base/map.h"
#include "siblings.h"

enum { WIDTH = 80, COLUMN = 17 };

/* This program gives these to the filters itself. */
#define OPTIONS_SET_HERE "--list|--jobs|--unless-marked"

const char *const filters[] = {"trace2events", "mergedevices", "flowlink",    "findsteps",
                               "eventselect",  "whatif",       "utilization", "hostopfilter",
                               "critpath",     "report",       "eventdiff"};
const size_t filter_count = COUNT(filters);

/* An option's line is `  --name VALUE   what it does`, and a view's is `  name   what it shows`. */
static void read_help(struct help *h, struct str text)
{
    bool is_own_option = true, is_view = false;
    for (struct str line; str_split(&text, '\n', &line);) {
        const struct str entry = str_from(line, 2), name = str_before(entry, " ");
        const struct str value = str_from(entry, name.n + 1);
        is_own_option &= !str_starts(line, "  -o, ");
        if (is_own_option && str_starts(line, "  --") && str_choice(name, OPTIONS_SET_HERE) < 0)
            vec_push(&h->options,
                     (struct help_option){str_copy(name), value.n && value.p[0] != ' '});
        else if (is_view && name.n)
            vec_push(&h->views, str_copy(name));
        is_view = str_is(line, "Views:") || (is_view && line.n);
    }
}

const struct help *help_of(const char *tool)
{
    static struct map known = {.value_size = sizeof(struct help)};
    bool is_new;
    struct help *h = map_intern(&known, str_of(tool), &is_new);
    if (!is_new)
        return h;
    struct answer a =
        sibling_ask((struct words){.at = (const char *[]){tool, "--help"}, .n = 2}, STDIN_FILENO);
    if (a.status)
        end_as(tool, a.status, buf_str(&a.errors));
    h->tool = tool;
    read_help(h, buf_str(&a.out));
    answer_free(&a);
    return h;
}

/* Appends a word after a space, or on a new line from `indent` on if it would not fit. */
static void add_wrapped(struct buf *out, const char *word, size_t indent)
{
    size_t used = 0;
    while (out->p[out->n - 1 - used] != '\n')
        used++;
    if (used + 1 + strlen(word) >= WIDTH) {
        buf_char(out, '\n');
        used = 0;
    }
    buf_repeat(out, " ", used < indent ? indent - used : 1);
    buf_text(out, word);
}

void help_write(struct buf *out)
{
    buf_text(out,
             "Usage: traceweir [VIEW] [OPTION]... TRACE...    where the time went\n"
             "       traceweir diff [OPTION]... A B           what changed between two runs\n"
             "       traceweir whatif CHANGE... TRACE...      what a change would gain\n"
             "       traceweir events TRACE... [-o FILE]      the stream, for later questions\n"
             "Start the filters that answer a question. A trace is a profiler's file or\n"
             "folder, or a saved stream.\n\n"
             "  -n, --dry-run           print the pipeline, and do not run it\n"
             "  -j, --jobs N            traces to read at once (default: the cores, up to 64)\n"
             "  --no-fold               keep the devices of a Tenstorrent run apart\n"
             "  -o, --output FILE       write FILE, whole or not at all; .gz or .zst compresses\n"
             "  -q, --quiet             no warnings and no progress\n"
             "  --buffer-size SIZE      each filter's memory before $TMPDIR (default 128M)\n"
             "  -h, --help              show this help\n"
             "  --version               show the version\n\n"
             "Views:\n");
    vec_each (const char *, view, &help_of("report")->views)
        add_wrapped(out, *view, 2);
    buf_text(out,
             "\n\nThe filters' options pass through. One that two filters have goes to the later,\n"
             "unless the other is named, as in --flowlink-step. FILTER --help tells more.");
    for (size_t i = 0; i < filter_count; i++) {
        const struct help *h = help_of(filters[i]);
        if (h->options.n)
            buf_printf(out, "\n  %s:", h->tool);
        vec_each (const struct help_option, option, &h->options)
            add_wrapped(out, option->name, COLUMN);
    }
    buf_text(out, "\n\nExample:\n  traceweir kernels --by op rank*.json.gz\n\n"
                  "The manual starts at traceweir(1).\n");
}
