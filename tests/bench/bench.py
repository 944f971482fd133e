"""Times the pipeline beside each peer that is installed, in one run.

    bench.py WORK_FOLDER [TRACE]...

Without traces it generates a PyTorch trace and a Tenstorrent CSV. A time counts only if both
sides gave the same answer. Peers are looked for on PATH, and in the Python that BENCH_PYTHON names.
"""
import json
import os
import pathlib
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import peers

RUNS = int(os.environ.get("BENCH_RUNS", 7))
GENERATED = {"synthetic.json": "--steps 480", "synthetic.csv": "--tenstorrent --ranks 8 --steps 1200"}


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def run_once(stages: list[str]) -> Run:
    """Runs the stages as one pipeline. The peak is that of the largest process."""
    with tempfile.NamedTemporaryFile("r") as log:
        command = " | ".join(f"command time -f %M -a -o {log.name} {stage}" for stage in stages)
        start = time.perf_counter()
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command}: {done.stderr[-600:]}")
        return Run(seconds, max(map(int, log)) / 1024, done.stdout)


def run_often(stages: list[str]) -> Run:
    """The median of several runs, unless one is so long that noise cannot matter."""
    runs = [run_once(stages)]
    while len(runs) < RUNS and sum(run.seconds for run in runs) < 8:
        runs.append(run_once(stages))
    return Run(statistics.median(run.seconds for run in runs), max(run.peak_mib for run in runs), runs[0].output)


def print_row(name: str, run: Run, remark: str) -> None:
    print(f"  {name:<24}{run.seconds:8.3f} s{run.peak_mib:8.0f} MiB   {remark}", flush=True)


def compare(trace: pathlib.Path, kind: peers.Kind, work: pathlib.Path) -> bool:
    ours = run_often([f"trace2events -q {shlex.quote(str(trace))}", *kind.stages])
    rows = [json.loads(line) for line in ours.output.splitlines()]
    print_row("traceweir", ours, "")
    agreed = True
    for peer in kind.peers:
        if not peer.is_present():
            print(f"  {peer.name:<24}not installed")
            continue
        theirs = run_often([peer.command(trace, work)])
        mine, other = peer.our_answer(rows), peer.answer(theirs.output, work)
        if abs(mine - other) <= peer.tolerance(rows):
            print_row(peer.name, theirs, f"{theirs.seconds / ours.seconds:.1f} times as long")
        else:
            print(f"  {peer.name:<24}DISAGREES: {other:.0f} ns against our {mine:.0f} ns")
            agreed = False
    return agreed


def time_each_tool(trace: pathlib.Path, kind: peers.Kind, work: pathlib.Path) -> None:
    source, events = trace, 0
    for number, stage in enumerate(["cat", "trace2events -q", *kind.stages]):
        quoted, result = shlex.quote(str(source)), work / f"stage{number}.events"
        run = run_often([f"{stage} {quoted} >/dev/null"])
        remark = f"{source.stat().st_size / run.seconds / 1e6:6.0f} MB/s"
        if number:
            run_once([f"{stage} {quoted} >{shlex.quote(str(result))}"])
            events = events or sum(1 for _ in result.open("rb"))
            remark += f"{events / run.seconds / 1e6:7.2f} M events/s"
            source = result
        print_row(stage.split()[0] + " alone", run, remark)
    for result in work.glob("stage*.events"):
        result.unlink()


def main() -> int:
    work = pathlib.Path(sys.argv[1]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    traces = [pathlib.Path(name).resolve() for name in sys.argv[2:]]
    for name, options in GENERATED.items() if not traces else ():
        run_once([f"gentrace {options} -o {shlex.quote(str(work / name))}"])
        traces.append(work / name)
    agreed = True
    for trace in traces:
        kind = peers.kind_of(trace)
        print(f"\n{trace.name}, {trace.stat().st_size / 1e6:.0f} MB, on {os.cpu_count()} cores")
        agreed &= compare(trace, kind, work)
        time_each_tool(trace, kind, work)
    return 0 if agreed else 1


sys.exit(main())
