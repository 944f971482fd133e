#include "list.h"

#include "io/output.h"

static void list_run(const struct run_files *run, struct buf *out)
{
    const struct reader *reader = run->files.at->reader;
    /* A pipe can be read only once, and a broken file is salvaged only beside a sound one. */
    bool is_separable = reader && !run->damage;
    buf_char(out, '{');
    put_word(out, "format", reader ? reader->name : NULL);
    put_key(out, "files");
    vec_each (const struct trace, t, &run->files) {
        buf_text(out, t == run->files.at ? "[\"" : ",\"");
        is_separable &= buf_escape(out, str_of(t->path)); /* else the name is not the file's */
        buf_char(out, '"');
    }
    buf_char(out, ']');
    put_flag(out, "separable", is_separable);
    buf_text(out, "}\n");
}

void list_runs(const struct plan *plan)
{
    vec_each (const struct run_files, run, &plan->runs)
        if (run->files.n)
            list_run(run, output());
    output_close();
}
