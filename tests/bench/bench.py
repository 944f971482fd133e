"""Times the pipeline beside each peer that is installed, in one run.

    bench.py WORK_FOLDER [TRACE]...

Without traces it generates a PyTorch trace, a Tenstorrent CSV, and the gzipped ranks of one job. A folder
of gzipped ranks is raced against merely unpacking them. A time counts only if both sides gave the same
answer. Last comes a job of 1,024 ranks, beside one of 128. Peers are looked for on PATH, and in the Python that BENCH_PYTHON names.
"""
import json
import os
import pathlib
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import peers

RUNS = int(os.environ.get("BENCH_RUNS", 7))
GENERATED = {"synthetic.json": "--steps 480", "synthetic.csv": "--tenstorrent --ranks 8 --steps 1200"}
RANKS, RANK_STEPS = 8, 480
LARGE_JOB, LARGE_MACHINE = 1024, 64
REDUCE = ["mergedevices -q", "flowlink -q", "findsteps -q --unless-marked", "utilization -q", "hostopfilter"]
HYBRID, HYBRID_RANKS, MOST_MIB = pathlib.Path(__file__).parent.parent / "fixtures/hybrid.py", (128, 1024), 256
HYBRID_STAGES = [("trace2events", True), ("mergedevices", True), ("flowlink", True), ("critpath", False),
                 ("whatif --balance", False), ("utilization", True), ("hostopfilter", True),
                 ("report ranks --format json", False), ("report summary", False)]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str


def cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run_once(stages: list[str]) -> Run:
    """Runs the stages as one pipeline. The peak is that of the largest process."""
    with tempfile.NamedTemporaryFile("r") as log:
        command = " | ".join(f"command time -f %M -a -o {log.name} {stage}" for stage in stages)
        start, cpu_before = time.perf_counter(), cpu_of_children()
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command}: {done.stderr[-600:]}")
        return Run(seconds, cpu_of_children() - cpu_before, max(map(int, log)) / 1024, done.stdout)


def run_often(stages: list[str]) -> Run:
    """The median of several runs, unless one is so long that noise cannot matter."""
    runs = [run_once(stages)]
    while len(runs) < RUNS and sum(run.seconds for run in runs) < 8:
        runs.append(run_once(stages))
    return Run(statistics.median(run.seconds for run in runs), statistics.median(run.cpu_seconds for run in runs),
               max(run.peak_mib for run in runs), runs[0].output)


def print_row(name: str, run: Run, remark: str) -> None:
    print(f"  {name:<24}{run.seconds:8.3f} s{run.cpu_seconds:7.2f} s of CPU{run.peak_mib:8.0f} MiB   {remark}", flush=True)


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


def generate_ranks(folder: pathlib.Path) -> pathlib.Path:
    folder.mkdir(exist_ok=True)
    for rank in range(RANKS):
        file = shlex.quote(str(folder / f"rank{rank}.json.gz"))
        run_once([f"gentrace --ranks {RANKS} --rank {rank} --steps {RANK_STEPS}", f"gzip >{file}"])
    return folder


def kernel_ns(output: str) -> int:
    return sum(json.loads(line)["total_ns"] for line in output.splitlines())


def compare_with_gzip(folder: pathlib.Path, work: pathlib.Path) -> bool:
    """gzip gives no answer, so ours must equal the sum of the ranks, each read alone."""
    files = [shlex.quote(str(file)) for file in sorted(folder.glob("*.gz"))]
    if not files:
        sys.exit(f"{folder}: no gzipped traces in this folder")
    names, report = " ".join(files), peers.KERNELS[-1]
    size = int(run_once([f"gzip -dc {names}", "wc -c"]).output)
    print(f"\n{folder.name}, {len(files)} gzipped ranks, {size / 1e6:.0f} MB unpacked, on {os.cpu_count()} cores")
    ours = run_often([f"trace2events -q {names}", *peers.KERNELS[:-1], "hostopfilter", report])
    expected = sum(kernel_ns(run_once([f"trace2events -q {file}", report]).output) for file in files)
    if kernel_ns(ours.output) != expected:
        print(f"  DISAGREES: {kernel_ns(ours.output)} ns together, {expected} ns one by one")
        return False
    print_row("one pipeline", ours, f"{size / ours.seconds / 1e6:.0f} MB/s")
    for name, command in (("traceweir kernels", "traceweir -q kernels"), ("traceweir", "traceweir -q"),
                          ("gzip -dc", "gzip -dc"), ("trace2events alone", "trace2events -q")):
        run = run_often([f"{command} {names} >/dev/null"])
        print_row(name, run, f"{run.seconds / ours.seconds:.2f} times as long")
    time_the_joining(files, work)
    return True


def time_the_joining(files: list[str], work: pathlib.Path) -> None:
    """What each rank costs where ranks run side by side, and where they cannot. Scales both to a large job."""
    reduced = [shlex.quote(str(work / f"reduced{rank}.events")) for rank in range(len(files))]
    merged, marked = (shlex.quote(str(work / f"reduced.{name}")) for name in ("merged", "marked"))
    alone = statistics.median(
        run_once([f"trace2events -q --lean --jobs 1 {file}", *REDUCE[:-1], f"{REDUCE[-1]} >{result}"]).cpu_seconds
        for file, result in zip(files, reduced))
    print(f"  {'':<24}{'CPU for a rank':>16}   {LARGE_JOB} ranks on {LARGE_MACHINE} cores, if time grows in proportion")
    print(f"  {'reducing':<24}{alone:14.3f} s{alone * LARGE_JOB / LARGE_MACHINE:8.0f} s")
    for name, command in (("mergedevices", f"mergedevices -q {' '.join(reduced)} >{merged}"),
                          ("report", f"report -q {merged}"), ("critpath", f"critpath -q {merged} >{marked}"),
                          ("report --format html", f"report -q --format html {marked}")):
        joined = run_often([command]).cpu_seconds / len(files)
        print(f"  {name:<24}{joined:14.3f} s{joined * LARGE_JOB:8.0f} s", flush=True)
    for file in work.glob("reduced*"):
        file.unlink()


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


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def time_hybrid_job(ranks: int, work: pathlib.Path) -> dict[str, Run]:
    """Each stage reads what the last filter before it wrote."""
    folder, runs = work / f"hybrid{ranks}", {}
    run_once([f"{sys.executable} {shlex.quote(str(HYBRID))} --tp 8 --pp 4 --dp {ranks // 32} --slow 77 --factor 1.5 "
              f"--traces {shlex.quote(str(folder))}"])
    source = folder
    for stage, is_filter in HYBRID_STAGES:
        result = work / f"hybrid.{len(runs)}.events"
        output = f" >{shlex.quote(str(result)) if is_filter else '/dev/null'}" * (not stage.startswith("report"))
        before = cpu_seconds()
        run = run_once([f"{stage} -q {shlex.quote(str(source))}{output}"])
        runs[stage] = run._replace(seconds=cpu_seconds() - before)
        source = result if is_filter else source
    for result in work.glob("hybrid.*.events"):
        result.unlink()
    shutil.rmtree(folder)
    return runs


def scale_with_ranks(work: pathlib.Path) -> bool:
    """A time counts only if the slow rank is found, and no tool passes its limit of memory."""
    few, many = (time_hybrid_job(ranks, work) for ranks in HYBRID_RANKS)
    print(f"\n{HYBRID_RANKS[1]} ranks of a tensor, pipeline and data parallel job, in CPU time")
    for stage, run in many.items():
        print_row(stage.removesuffix(" --format json"), run, f"{run.seconds / max(few[stage].seconds, 0.01):.1f} times as long as {HYBRID_RANKS[0]} ranks")
    blamed = json.loads(many["report ranks --format json"].output.splitlines()[0])["rank"]
    fits = max(run.peak_mib for run in many.values()) <= MOST_MIB
    if blamed != 77 or not fits:
        print(f"  FAILS: rank {blamed} is blamed for 77" if fits else f"  FAILS: more than {MOST_MIB} MiB")
    return blamed == 77 and fits


def main() -> int:
    work = pathlib.Path(sys.argv[1]).resolve()
    work.mkdir(parents=True, exist_ok=True)
    traces = [pathlib.Path(name).resolve() for name in sys.argv[2:]]
    for name, options in GENERATED.items() if not traces else ():
        run_once([f"gentrace {options} -o {shlex.quote(str(work / name))}"])
        traces.append(work / name)
    if not sys.argv[2:]:
        traces.append(generate_ranks(work / "ranks"))
    agreed = True
    for trace in traces:
        if trace.is_dir():
            agreed &= compare_with_gzip(trace, work)
            continue
        kind = peers.kind_of(trace)
        print(f"\n{trace.name}, {trace.stat().st_size / 1e6:.0f} MB, on {os.cpu_count()} cores")
        agreed &= compare(trace, kind, work)
        time_each_tool(trace, kind, work)
    if not sys.argv[2:]:
        agreed &= scale_with_ranks(work)
    return 0 if agreed else 1


sys.exit(main())
