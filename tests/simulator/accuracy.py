#!/usr/bin/env python3
"""Measures whatif against simulated truth, with the tools on PATH.

Each seed gives a random program and a change. The program is run without the change and with it.
whatif sees only the traces of the first run, and must predict the length of the second: from the
start of the first step to the end of the last work. Errors are in percent of the true length.
The truth counts as inside the predicted range if it is within 2% of it.
"""

import argparse
import json
import pathlib
import shlex
import statistics
import subprocess
import sys
import tempfile

sys.dont_write_bytecode = True
from programs import Program  # noqa: E402
from trainer import PEAK_TFLOPS, STREAM_ROLES  # noqa: E402

SLACK_PCT = 2


def seed_list(text):
    bounds = [[int(number) for number in part.split("-")] for part in text.split(",")]
    return [seed for pair in bounds for seed in range(pair[0], pair[-1] + 1)]


def options_of(changes):
    words = []
    for target, pattern, factor in changes:
        words += {"name": ["--work", f"name:{pattern}={factor}"], "class": ["--work", f"class:{pattern}={factor}"],
                  "host": ["--host", f"{pattern}={factor}"], "fuse": ["--fuse", f"name:{pattern}"],
                  "roof": ["--roof", f"name:{pattern}"], "balance": ["--balance"]}.get(target, [f"--{target}", pattern])
    return words


def write_traces(cluster, folder, stem):
    paths = [folder / f"{stem}{rank.number}.json" for rank in cluster.ranks]
    for path, rank in zip(paths, cluster.ranks):
        path.write_text(rank.trace())
    return [str(path) for path in paths]


def pipeline(seed, stream, *commands):
    for command in commands:
        done = subprocess.run(command, input=stream, capture_output=True)
        if done.returncode != 0:
            sys.exit(f"seed {seed}: {shlex.join(command)}: exit {done.returncode}\n{done.stderr.decode()}")
        stream = done.stdout
    return stream


def with_stream_roles(stream):
    """Kineto does not say which stream is the legacy default one. This adds what Nsight Systems would."""
    for number, role in STREAM_ROLES.items():
        stream = stream.replace(b'"stream":%d,' % number, b'"stream":%d,"stream_role":"%s",' % (number, role.encode()))
    return stream


def analyse(program, paths):
    stream = pipeline(program.seed, b"", ["trace2events", *paths])
    return pipeline(program.seed, with_stream_roles(stream) if program.has("default-stream") else stream,
                    ["mergedevices"], ["flowlink"],
                    ["utilization", "--peak-tflops", str(PEAK_TFLOPS), "--peak-gbps", "1000000"])


def trial(seed, folder, keep):
    program = Program(seed)
    before, after = program.run([]), program.run(program.changes)
    options = options_of(program.changes)
    stream = analyse(program, write_traces(before, folder, f"{seed}.before"))
    if keep:
        write_traces(after, folder, f"{seed}.after")
        (folder / f"{seed}.events").write_bytes(stream)
    records = (json.loads(line) for line in pipeline(seed, stream, ["whatif", *options]).splitlines()
               if b'"kind":"prediction"' in line)
    run = next(record for record in records if record["what"] == "run")
    truth, unseen = after.last_work_end, before.last_work_end - run["recorded_ns"]  # before the first event
    error, low, high = (100 * (unseen + run[field] - truth) / truth for field in ("predicted_ns", "low_ns", "high_ns"))
    return {"seed": seed, "error_pct": error, "low_pct": low, "high_pct": high,
            "is_inside": low <= SLACK_PCT and high >= -SLACK_PCT,
            "idle_error_pct": 100 * (before.last_work_end - truth) / truth,  # of predicting no change
            "change": shlex.join(options), "program": str(program),
            "traits": [program.ending, *program.features, *(word for word in options if word.startswith("--"))]}


def quantile(values, share):
    ordered = sorted(values)
    return ordered[int(len(ordered) * share)]


def print_summary(trials, listed):
    print(" seed  error%    low%   high%  change; program")
    for t in sorted(trials, key=lambda t: -abs(t["error_pct"]))[:listed]:
        print(f"{t['seed']:5} {t['error_pct']:+7.1f} {t['low_pct']:+7.1f} {t['high_pct']:+7.1f}  "
              f"{t['change']}; {t['program']}")
    print("\n               programs  error: median    p90   worst  inside  width: median    p90")
    for trait in ["all", *sorted({trait for t in trials for trait in t["traits"]})]:
        group = [t for t in trials if trait in ["all", *t["traits"]]]
        errors, widths = [abs(t["error_pct"]) for t in group], [t["high_pct"] - t["low_pct"] for t in group]
        print(f"{trait:14} {len(group):8} {quantile(errors, 0.5):14.2f} {quantile(errors, 0.9):6.2f} {max(errors):7.1f} "
              f"{100 * statistics.mean(t['is_inside'] for t in group):7.1f} "
              f"{quantile(widths, 0.5):14.2f} {quantile(widths, 0.9):6.1f}")
    print(f"\npredicting no change: median {statistics.median(abs(t['idle_error_pct']) for t in trials):.2f}%")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", nargs="?", type=seed_list, default="1-200", help="as 3,5-9 (default: 1-200)")
    parser.add_argument("--keep", metavar="DIR", type=pathlib.Path, help="leave the traces and their stream here")
    parser.add_argument("--worst", metavar="N", type=int, default=10, help="list this many programs (default: 10)")
    parser.add_argument("--json", action="store_true", help="print one object per program, and no summary")
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    trials = []
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            trials.append(trial(seed, args.keep or pathlib.Path(scratch), bool(args.keep)))
    if args.json:
        print("\n".join(map(json.dumps, trials)))
    else:
        print_summary(trials, args.worst)


if __name__ == "__main__":
    main()
