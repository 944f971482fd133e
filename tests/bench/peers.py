"""The tools that traceweir is timed against, and the one figure on which each must agree with it."""
import csv
import os
import pathlib
import shlex
import shutil
import subprocess
import sys
from typing import Callable, NamedTuple

PYTHON = os.environ.get("BENCH_PYTHON", sys.executable)
Rows = list[dict]


class Peer(NamedTuple):
    name: str
    is_present: Callable[[], bool]
    command: Callable[[pathlib.Path, pathlib.Path], str]
    answer: Callable[[str, pathlib.Path], float]  # in nanoseconds
    our_answer: Callable[[Rows], float]
    tolerance: Callable[[Rows], float]


class Kind(NamedTuple):
    stages: list[str]
    peers: list[Peer]


def program(name: str) -> Callable[[], bool]:
    return lambda: shutil.which(name) is not None


def module(name: str) -> Callable[[], bool]:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{name}'))"
    return lambda: subprocess.run([PYTHON, "-c", probe]).returncode == 0


def python(script: str) -> Callable[[pathlib.Path, pathlib.Path], str]:
    return lambda trace, work: shlex.join([PYTHON, "-c", script, str(trace)])


def total(column: str) -> Callable[[Rows], float]:
    return lambda rows: sum(row[column] or 0 for row in rows)


def last_microseconds(output: str, work: pathlib.Path) -> float:
    return float(output.split()[-1]) * 1000


def csv_total(name: str, column: str, scale: int) -> Callable[[str, pathlib.Path], float]:
    return lambda output, work: scale * sum(float(row[column] or 0) for row in csv.DictReader((work / name).open()))


def jq(trace: pathlib.Path, work: pathlib.Path) -> str:
    query = '[.traceEvents[] | select(.cat == "kernel")] | group_by(.name) | map(map(.dur) | add) | add'
    return f"jq '{query}' <(gzip -dcf {shlex.quote(str(trace))})"


def tt_perf_report(trace: pathlib.Path, work: pathlib.Path) -> str:
    options = ["--ignore-signposts", "--no-summary", "--no-advice", "--csv", str(work / "peer.csv")]
    return shlex.join(["tt-perf-report", str(trace), *options])


def nsys(trace: pathlib.Path, work: pathlib.Path) -> str:
    reports = "cuda_gpu_kern_sum,cuda_api_sum,nvtx_gpu_proj_sum"
    options = ["--force-overwrite=true", "-f", "csv", "-o", str(work / "peer")]
    return shlex.join(["nsys", "stats", "-r", reports, *options, str(trace)])


DUCKDB = """
import duckdb, sys
totals = duckdb.execute('''SELECT e.name, sum(e.dur) FROM
    (SELECT unnest(traceEvents) AS e FROM read_json(?, maximum_object_size = 2000000000))
    WHERE e.cat = 'kernel' GROUP BY 1''', [sys.argv[1]]).fetchall()
print(sum(row[1] for row in totals))
"""

# Its own loader, then its breakdown of the time. It rounds every event to whole microseconds.
HTA = """
import os, sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_files={0: sys.argv[1]}, trace_dir=os.path.dirname(sys.argv[1]), include_last_profiler_step=True)
analysis.get_temporal_breakdown(visualize=False)
events, symbols = analysis.t.get_trace(0), analysis.t.symbol_table.get_sym_id_map()
print(events[events["cat"] == symbols["kernel"]]["dur"].astype("float64").sum())
"""

KERNELS = ["mergedevices", "flowlink -q", "utilization -q", "report kernels --format json"]
KERNEL_NS = total("total_ns")

PYTORCH = Kind(KERNELS, [
    Peer("HolisticTraceAnalysis", module("hta"), python(HTA), last_microseconds, KERNEL_NS, lambda rows: 2000 * total("count")(rows)),
    Peer("jq", program("jq"), jq, last_microseconds, KERNEL_NS, lambda rows: 10),
    Peer("DuckDB", module("duckdb"), python(DUCKDB), last_microseconds, KERNEL_NS, lambda rows: 10),
])
TENSTORRENT = Kind(["mergedevices -q --fold", "utilization -q", "hostopfilter", "report ops --format json"], [
    Peer("tt-perf-report", program("tt-perf-report"), tt_perf_report, csv_total("peer.csv", "Device Time", 1000), total("dur_ns"), len),
])
NSYS = Kind(KERNELS, [
    Peer("nsys stats", program("nsys"), nsys, csv_total("peer_cuda_gpu_kern_sum.csv", "Total Time (ns)", 1), KERNEL_NS, lambda rows: 0),
])


def kind_of(trace: pathlib.Path) -> Kind:
    return TENSTORRENT if ".csv" in trace.suffixes else NSYS if ".sqlite" in trace.suffixes else PYTORCH
