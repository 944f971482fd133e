/*
 * Which of the Ascend profilers' files make one run, and which make one table or timeline.
 *
 *   rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json        torch_npu's, made from:
 *   rank0_ascend_pt/PROF_1/mindstudio_profiler_output/msprof_20240102030405.json
 *   PROF_2/mindstudio_profiler_output/op_summary_slice_0_20240102030405.csv     msprof alone
 *   PROF_2/mindstudio_profiler_output/op_summary_slice_1_20240102030405.csv
 *
 * Each export adds files with a new date, and cuts a long one into slices.
 */
#include <dirent.h>

#include "ascend.h"
#include "readers/readers.h"

enum { DATE_DIGITS = sizeof "20240102030405" - 1 };

/* A file's name, taken apart. */
struct piece {
    struct str whole; /* the path up to its slice and date */
    int64_t slice, date;
    struct trace *trace;
};

static struct str base_name(struct str path)
{
    size_t at = path.n;
    while (at && path.p[at - 1] != '/')
        at--;
    return str_from(path, at);
}

/* torch_npu's own files repeat msprof's, and msprof's summary its other files. */
static int32_t fullness(struct str path)
{
    const struct str name = base_name(path);
    return str_starts(name, "trace_view.") || str_starts(name, "kernel_details.") ? 2
           : str_starts(name, "msprof_")                                          ? 1
                                                                                  : 0;
}

static struct piece piece_of(struct str path)
{
    const struct str name = base_name(path), stem = str_before(name, "."),
                     slice = str_after(stem, "_slice_");
    if (parse_leading_int(slice) != NONE)
        return (struct piece){str_between(path.p, slice.p - strlen("_slice_")),
                              parse_leading_int(slice), parse_int(str_after(slice, "_")), NULL};
    const size_t dated_from = stem.n > DATE_DIGITS ? stem.n - DATE_DIGITS : 0;
    const int64_t date = parse_int(str_from(stem, dated_from));
    if (date != NONE && dated_from && stem.p && stem.p[dated_from - 1] == '_')
        return (struct piece){str_between(path.p, stem.p + dated_from - 1), NONE, date, NULL};
    return (struct piece){path, NONE, NONE, NULL};
}

/* Whether a folder has torch_npu's output and one capture of msprof's, which it was made from. */
static bool is_one_capture(struct str folder)
{
    char *path = str_copy(folder.n ? folder : str_of("."));
    DIR *listing = opendir(path);
    size_t outputs = 0, captures = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        outputs += strcmp(entry->d_name, "ASCEND_PROFILER_OUTPUT") == 0;
        captures += str_starts(str_of(entry->d_name), "PROF_");
    }
    if (listing)
        closedir(listing);
    free(path);
    return outputs && captures == 1;
}

struct str ascend_run_of(struct str path)
{
    struct str run =
        fullness(path) == 2 ? str_between(path.p, base_name(path).p) : piece_of(path).whole;
    for (struct str rest = path, part; str_split(&rest, '/', &part) && rest.p;) {
        const struct str parent = str_between(path.p, part.p);
        if (str_is(part, "ASCEND_PROFILER_OUTPUT") && base_name(path).p == rest.p)
            run = parent;
        else if (str_starts(part, "PROF_") && fullness(path) < 2)
            run = is_one_capture(parent) ? parent : str_between(path.p, rest.p);
    }
    return run;
}

/* The slices of one whole in their order, each from its latest export first. */
static int compare_pieces(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    const int order =
        memcmp(a->whole.p, b->whole.p, a->whole.n < b->whole.n ? a->whole.n : b->whole.n);
    return order                      ? order
           : a->whole.n != b->whole.n ? compare64((int64_t)a->whole.n, (int64_t)b->whole.n)
           : a->slice != b->slice     ? compare64(a->slice, b->slice)
           : a->date != b->date       ? compare64(b->date, a->date)
                                      : strcmp(a->trace->path, b->trace->path);
}

static void skip(const struct trace *t, const struct trace *for_this)
{
    warning("%s: skipped: %s holds the same run", t->path, for_this->path);
}

/* Reads the whole that `pieces` starts with, and returns how many pieces it has. */
static size_t read_whole(const struct piece *pieces, size_t count, ascend_reader *read)
{
    VEC(struct trace *) slices = {0};
    size_t i = 0;
    for (; i < count && str_equal(pieces[i].whole, pieces->whole); i++) {
        if (i && (pieces->slice == NONE || pieces[i].slice == pieces[i - 1].slice))
            skip(pieces[i].trace, slices.at[slices.n - 1]);
        else
            vec_push(&slices, pieces[i].trace);
    }
    read(slices.at, slices.n);
    free(slices.at);
    return i;
}

void ascend_read_fullest(struct trace *files, size_t count, ascend_reader *read)
{
    const struct trace *best = files;
    VEC(struct piece) pieces = {0};
    for (size_t i = 1; i < count; i++)
        if (fullness(str_of(files[i].path)) > fullness(str_of(best->path)))
            best = &files[i];
    for (struct trace *t = files; t < files + count; t++) {
        struct piece piece = piece_of(str_of(t->path));
        piece.trace = t;
        if (t == best || fullness(str_of(t->path)) == fullness(str_of(best->path)))
            vec_push(&pieces, piece);
        else
            skip(t, best);
    }
    vec_sort(&pieces, compare_pieces);
    for (size_t at = 0; at < pieces.n;)
        at += read_whole(pieces.at + at, pieces.n - at, read);
    free(pieces.at);
}
