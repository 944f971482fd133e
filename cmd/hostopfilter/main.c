#include "base/pattern.h"
#include "remains.h"
#include "stream/stream.h"

enum fences { FENCES_ALL, FENCES_USER, FENCES_NONE, FENCES_OF_PROGRAM };

static const char *invert, *fences;
static struct words keep;

static const struct tool tool = {
    .name = "hostopfilter",
    .operands = "[FILE]...",
    .purpose = "Drop host operators, runtime calls and the fences that a tool caused.",
    .flags =
        (const struct flag[]){
            {"invert", NULL, "keep only what would be dropped", &invert, NULL},
            {"keep", "REGEX", "never drop events whose name matches", NULL, &keep},
            {"fences", "WHICH", "the fences to keep: all, user or none", &fences, NULL},
            {0}},
    .example = "trace2events trace.json | flowlink | hostopfilter -o small.events",
    .writes = WRITES_STREAM,
};

static bool is_noise(const struct event *e, enum fences kept)
{
    if (e->kind != KIND_FENCE)
        return (e->kind == KIND_OP || e->kind == KIND_API) && !is_host_work(e);
    const struct escaped cause = event_string(e, F_CAUSE);
    return kept == FENCES_NONE || (kept == FENCES_USER && !str_is(cause.bytes, "user")) ||
           (kept == FENCES_OF_PROGRAM && str_is(cause.bytes, "tool"));
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    const enum fences kept =
        fences ? (enum fences)option_choice("fences", fences, "all|user|none") : FENCES_OF_PROGRAM;
    struct pattern wanted = pattern_compile("keep", keep);
    struct stream *in = stream_open(files);
    struct remains remains = {0};

    for (const struct event *e; (e = stream_next(in));) {
        const bool drops = is_noise(e, kept) && !pattern_matches(&wanted, e->name);
        if (e->kind == KIND_BEGIN)
            remains_write(&remains);
        if (!invert)
            remains_see(&remains, e, drops);
        if (is_record(e) || drops == (invert != NULL))
            stream_pass(e);
    }
    remains_write(&remains);
    stream_finish();
    stream_close(in);
    pattern_free(&wanted);
    return EXIT_SUCCESS;
}
