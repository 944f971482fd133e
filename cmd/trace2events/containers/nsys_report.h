/*
 * The container of an Nsight Systems report: an index of sections at the end of the file, and in
 * one of those a row of protobuf messages, most of them packed with LZ4. NVIDIA does not publish
 * it, so whatever departs from the known layout is refused.
 */
#ifndef TRACE2EVENTS_NSYS_REPORT_H
#define TRACE2EVENTS_NSYS_REPORT_H

#include "id_table.h"
#include "protobuf.h"

#define NSYS_REPORT_MAGIC "NVIDIA Tegra Profiler Report "
/* The way out of every fault but a cut. It takes the report's path. */
#define NSYS_EXPORT_IT "convert the report with: nsys export -t sqlite %s"

#define NSYS_LACKS_LZ4                                                                             \
    "this build lacks liblz4, which an Nsight Systems report needs; run `make deps` and build "    \
    "again, or convert the report with: nsys export -t sqlite FILE"

struct nsys_report {
    struct protobuf pb;
    /* These stay in the file. Older reports have no `clocks`. */
    struct message session, catalog, thread_names, machines, clocks, payload_facts;
    struct message batches; /* the frames that are still to be read */
    struct id_table strings;
    struct buf unpacked;
    bool is_damaged; /* and --salvage went on */
};

/* False, under --salvage, for one of which nothing can be read. Close it all the same. */
bool nsys_report_open(struct nsys_report *r, struct input *in);
void nsys_report_close(struct nsys_report *r);
/* Valid until the next call. Offsets in it are not the file's, but lie near its frame. */
bool nsys_report_next_batch(struct nsys_report *r, struct message *batch);
/* What the payloads of NVTX events refer to, or nothing. It takes the place of the last batch. */
struct message nsys_report_payload_facts(struct nsys_report *r);
/* As trace_damaged_at(), and names the way out. */
void nsys_report_damaged(struct nsys_report *r, uint64_t offset, const char *what);

#endif
