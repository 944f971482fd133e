#include "unknown.h"

#include "containers/framer.h"
#include "containers/nsys_report.h"
#include "containers/pickle_load.h"

enum { SMALLEST_PAGE = 512 };

static const struct {
    struct str magic;
    const char *reason;
} signatures[] = {
    {LITERAL("\x28\xb5\x2f\xfd"), "this was compressed twice; unpack it once, and name the result"},
    {LITERAL("NVR\0"), "this is an Nsight Compute report; convert it with: ncu -i FILE --csv "
                       "--page raw --print-units base"},
    {LITERAL("\xfd"
             "7zXZ"),
     "this is xz data; use: xz -dc FILE | trace2events"},
    {LITERAL("BZh"), "this is bzip2 data; use: bzip2 -dc FILE | trace2events"},
    {LITERAL("\x04\x22\x4d\x18"), "this is lz4 data; use: lz4 -dc FILE | trace2events"},
    {LITERAL("\x1f\x8b"), "this was gzipped twice; use: gzip -dc FILE | trace2events"},
    {LITERAL("PK\x03\x04"),
     "this is a zip archive or a workbook; unzip it and name the folder, or save the sheet as CSV"},
    {LITERAL("version https://git-lfs"),
     "this is a Git LFS pointer; fetch the trace with: git lfs pull"},
};

static bool is_binary(struct str head)
{
    for (size_t i = 0; i < head.n && i < 256; i++)
        if ((uint8_t)head.p[i] < '\t')
            return true;
    return false;
}

static bool ends_in_any(struct str path, const char *endings)
{
    for (struct str rest = str_of(endings), ending; str_split(&rest, '|', &ending);)
        if (path.n >= ending.n && str_equal(str_from(path, path.n - ending.n), ending))
            return true;
    return false;
}

static struct str without_packing(struct str path)
{
    static const char *const endings[] = {".tmp", ".gz", ".zst", ".xz", ".bz2", ".lz4"};
    for (size_t i = 0; i < COUNT(endings); i++)
        path = str_without_suffix(path, endings[i]);
    return path;
}

/* The exception is the empty file that nsys leaves for a report with no rows. */
bool is_named_like_trace(struct str path)
{
    const struct str plain = without_packing(path);
    if (ends_in_any(plain, "_sum.csv|stats.csv") ||
        (str_ends(plain, "_trace.csv") && str_has_any(plain, "_nvtx_|_cuda_")))
        return false;
    const bool is_only_packed = plain.n < path.n && !str_ends(path, ".tmp") &&
                                !str_has(str_from(plain, plain.n > 7 ? plain.n - 7 : 0), ".");
    return is_only_packed ||
           ends_in_any(plain, ".json|.csv|.sqlite|results.db|.xplane.pb|.nsys-rep|.pftrace|.trace");
}

/* Whether the content is not even of the type that the name promises. */
static bool is_wrecked(struct str path, struct str head, bool is_whole)
{
    const struct str plain = without_packing(path), text = str_trim(head);
    if (str_ends(plain, ".json"))
        return (text.p[0] | 0x20) == '{' ? is_whole && frame_bytewise(text).status == FRAME_SHORT
                                         : plain.n < path.n || is_binary(head);
    if (str_ends(plain, ".csv"))
        return is_binary(head) || (is_whole && str_find_either(head, '\n', '\r') == head.n);
    return ends_in_any(plain, ".sqlite|results.db|.xplane.pb|.pftrace");
}

static const char *reason_by_signature(struct str head)
{
    for (size_t i = 0; i < COUNT(signatures); i++)
        if (str_equal(str_head(head, signatures[i].magic.n), signatures[i].magic))
            return signatures[i].reason;
    return str_starts(str_from(head, 257), "ustar")
               ? "this is a tar archive; unpack it with tar -xf FILE and name the folder"
               : NULL;
}

struct unknown explain_unknown(struct str path, struct str head, bool is_whole, const char *damage)
{
    const bool is_meant = is_named_like_trace(path);
    const char *reason = damage ? damage
                         : !str_trim(head).n
                             ? "the input is empty: did the profiler finish writing?"
                             : NULL;
    if (reason)
        return (struct unknown){is_meant ? BROKEN_TRACE : UNRELATED, reason};
    if (str_starts(head, NSYS_REPORT_MAGIC))
        return (struct unknown){UNRELATED, NSYS_LACKS_LZ4};
    if (ends_in_any(path, ".nsys-rep|.qdrep"))
        return (struct unknown){BROKEN_TRACE,
                                "this does not start as an Nsight Systems report does; "
                                "try: nsys export -t sqlite FILE"};
    if (str_has(head, "Invocations") && str_has(head, "Metric Description"))
        return (struct unknown){SUMMARY, "this is nvprof's summary of metrics, with no launches; "
                                         "run nvprof with --csv --print-gpu-trace"};
    if (str_has(head, "Invocations") && str_has(head, "Metric Name"))
        return (struct unknown){
            SUMMARY,
            "this is Nsight Compute's summary, with no launches; leave out --print-summary"};
    if (str_has(head, "Section: ") && str_has(head, ", Context "))
        return (struct unknown){UNRELATED, "this is Nsight Compute's text; run ncu with --csv"};
    if (str_starts(head, "{\"kind\":"))
        return (struct unknown){UNRELATED,
                                "this is already an event stream; give it to the next tool"};
    if (pickle_probe(head))
        return (struct unknown){UNRELATED, (reason = pickle_refusal(head))
                                               ? reason
                                               : "this pickle is no memory snapshot of PyTorch's"};
    /* The least that holds a table is two pages. */
    if (str_starts(head, "SQLite format 3") && head.n / 2 >= SMALLEST_PAGE)
        return (struct unknown){UNRELATED,
                                "this SQLite database is neither an Nsight Systems export nor "
                                "rocpd; export it again with nsys export or rocprofv3"};
    if ((reason = reason_by_signature(head)))
        return (struct unknown){is_meant ? BROKEN_TRACE : UNRELATED, reason};
    if (is_meant && is_wrecked(path, head, is_whole))
        return (struct unknown){BROKEN_TRACE, "this is no trace that trace2events knows, and seems "
                                              "cut or damaged; make or copy it again"};
    if (str_has_any(
            str_head(head, 2048),
            "TotalDurationNs|Total Time|Time (%)|Time(%)|Total %|Total Proj Time|Kernel_Time"))
        return (struct unknown){SUMMARY, "this is a summary table of statistics, with no events; "
                                         "name the trace that it was made from"};
    return (struct unknown){UNRELATED, "this is no trace that trace2events knows, or it lacks a "
                                       "column; --help lists the formats, and --format names one"};
}
