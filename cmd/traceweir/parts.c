#include "parts.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "io/input.h"
#include "kept.h"
#include "messages.h"
#include "siblings.h"
#include "stream/event.h"

enum { HEAD_SIZE = 64 << 10 };

static uint64_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
}

/* The last filter writes the output, and it does not know of the traces. */
static void refuse_if_output(const struct request *r, const char *path)
{
    struct stat input, output;
    const bool is_named = r->output && strcmp(r->output, "-") != 0;
    if ((is_named ? stat(r->output, &output) : fstat(STDOUT_FILENO, &output)) == 0 &&
        (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
        S_ISREG(output.st_mode) && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        die("%s: this input is also the output; write to another file", path);
}

/* What utilization measured no longer holds once the events have been changed or selected. */
static void read_applied(struct part *p, struct str tools)
{
    const char *measured = NULL;
    for (struct str element; element_next(&tools, &element);) {
        const struct str tool = unquoted(element).bytes;
        if (str_choice(tool, "utilization|whatif|eventselect") >= 0)
            measured = str_is(tool, "utilization") ? "utilization" : NULL;
        else
            vec_push(&p->applied, kept(tool));
    }
    if (measured)
        vec_push(&p->applied, measured);
}

/* Adds a file that is a saved stream. A pipe cannot be looked into, so it counts as a trace. */
static bool add_if_stream(struct parts *parts, const char *path)
{
    struct part p = {.bytes = size_of(path), .is_stream = true};
    if (strcmp(path, "-") == 0 || !p.bytes || access(path, R_OK) < 0)
        return false;
    struct input *in = input_open(path);
    struct str head = str_head(input_peek(in, HEAD_SIZE), HEAD_SIZE);
    const struct str first_line = str_trim(str_before(head, "\n"));
    p.is_stream = str_starts(first_line, "{") && member_find(first_line, "kind").p;
    if (p.is_stream) {
        read_applied(&p, member_find(first_line, F_APPLIED));
        head = str_after(head, "{\"kind\":\"source\"");
        parts->is_tenstorrent &= str_is(member_string(head, F_FORMAT).bytes, "tenstorrent");
        vec_push(&p.files, path);
        vec_push(&parts->all, p);
    }
    input_close(in);
    return p.is_stream;
}

static struct answer list_runs(const struct request *r, struct words traces)
{
    struct words command = {0};
    vec_push(&command, "trace2events");
    vec_push(&command, "--list");
    if (r->is_quiet)
        vec_push(&command, "-q");
    request_pass(r, "trace2events", NULL, &command);
    vec_each (const char *, path, &traces)
        vec_push(&command, *path);
    const struct answer a = sibling_ask(command, STDIN_FILENO);
    free(command.at);
    if (a.status)
        end_as("trace2events", a.status, buf_str(&a.errors));
    return a;
}

static struct part part_of_run(const struct request *r, struct str run)
{
    struct part p = {0};
    struct buf scratch = {0};
    for (struct str files = member_find(run, "files"), file; element_next(&files, &file);) {
        const char *path = kept(unescape(unquoted(file), &scratch));
        refuse_if_output(r, path);
        vec_push(&p.files, path);
        p.bytes += size_of(path);
    }
    buf_free(&scratch);
    return p;
}

static void free_from(struct parts *parts, size_t first)
{
    for (; parts->all.n > first; parts->all.n--) {
        free(parts->all.at[parts->all.n - 1].files.at);
        free(parts->all.at[parts->all.n - 1].applied.at);
    }
}

/* Only trace2events knows which files are traces, and which belong together. */
static void add_traces(struct parts *parts, const struct request *r, struct words traces)
{
    struct answer list = list_runs(r, traces);
    const size_t first = parts->all.n;
    struct part whole = {0};
    bool is_divisible = !r->is_dry_run;
    for (struct str lines = buf_str(&list.out), run; str_split(&lines, '\n', &run) && run.n;) {
        vec_push(&parts->all, part_of_run(r, run));
        whole.bytes += parts->all.at[parts->all.n - 1].bytes;
        is_divisible &= member_find(run, "separable").p != NULL;
        parts->is_tenstorrent &= str_is(member_string(run, "format").bytes, "tenstorrent");
    }
    if (is_divisible && parts->all.n > first + 1) {
        messages_show(buf_str(&list.errors), NULL);
    } else {
        /* The one trace2events that reads them all will say again what it leaves out. */
        free_from(parts, first);
        vec_each (const char *, path, &traces)
            vec_push(&whole.files, *path);
        vec_push(&parts->all, whole);
    }
    answer_free(&list);
}

struct parts parts_find(const struct request *r, struct words operands)
{
    struct parts parts = {.is_tenstorrent = true};
    struct words traces = {0};
    vec_each (const char *, path, &operands) {
        refuse_if_output(r, *path);
        if (!add_if_stream(&parts, *path))
            vec_push(&traces, *path);
    }
    if (traces.n)
        add_traces(&parts, r, traces);
    free(traces.at);
    return parts;
}

bool part_has_had(const struct part *p, const char *tool)
{
    vec_each (const char *, applied, &p->applied)
        if (strcmp(*applied, tool) == 0)
            return true;
    return false;
}

void parts_free(struct parts *parts)
{
    free_from(parts, 0);
    free(parts->all.at);
}
