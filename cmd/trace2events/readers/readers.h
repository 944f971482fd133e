/* The table of readers, and what each gives to it. */
#ifndef TRACE2EVENTS_READERS_H
#define TRACE2EVENTS_READERS_H

#include "reader.h"

extern const struct reader readers[];
extern const size_t reader_count;

typedef bool prober(struct str head);
typedef void file_reader(struct input *in);
typedef void run_reader(struct trace *files, size_t count);
typedef struct str run_namer(struct str path);
typedef struct period period_finder(struct trace *t);
typedef bool repeat_finder(struct trace *own, const struct trace *other);

prober ascend_csv_probe, ascend_probe, exported_probe, flex_probe, kineto_probe, kokkos_probe,
    ncu_probe, nsys_csv_probe, nsys_rep_probe, nsys_sqlite_probe, rocpd_probe, rocprof_csv_probe,
    rocprof_json_probe, rocprof_v1_probe, snapshot_probe, tenstorrent_probe, xla_json_probe,
    xspace_probe;
file_reader chrome_read, exported_read, flex_read, kineto_read, kokkos_read, ncu_read,
    nsys_rep_read, nsys_sqlite_read, perfetto_read, rocpd_read, rocprof_json_read, rocprof_v1_read,
    snapshot_read, tenstorrent_read, xla_json_read, xspace_read;
run_reader ascend_csv_read, ascend_read, nsys_csv_read, rocprof_csv_read;
run_namer ascend_run_of, nsys_run_of, rocprof_run_of, xla_run_of;
period_finder perfetto_period, rocpd_period, rocprof_csv_period, rocprof_json_period;
repeat_finder exported_repeats, kineto_repeats, xla_json_repeats;
extern const struct reader_options flex_options, rocprof_options;

#endif
