"""Hosts and GPUs that run a program and record it as Kineto would.

Nothing here looks at a trace: times follow from CUDA's rules. Every actor draws its jitter from a
generator of its own, in program order, so a run before a change and a run after it draw the same.
"""

import collections
import contextlib
import itertools
import json
import random
import re

from clock import Clock, Signal

US = 1000
EPOCH_NS = 1_700_000_000 * US
NO_STREAM = 4294967295

Work = collections.namedtuple("Work", "name ns category args seat is_dependent", defaults=("kernel", {}, None, False))
# A member's part in a meeting: whether the others wait for it, and whether it waits for them.
Seat = collections.namedtuple("Seat", "meeting is_needed waits")
Marker = collections.namedtuple("Marker", "stream correlation awaits")
# The target is name or class for --work, and else one of whatif's other options.
Change = collections.namedtuple("Change", "target pattern factor", defaults=(None, None))


def class_of(work):
    return "comm" if work.seat else "compute" if work.category == "kernel" else "memory"


class Meeting:
    """One collective. Its transfer begins when the kernels of all the needed members have started."""

    def __init__(self, members):
        self.missing = members
        self.complete = Signal()


class Cluster:
    def __init__(self, seed, ranks, features, changes):
        self.seed, self.has, self.changes = seed, features.__contains__, changes
        self.clock = Clock()
        self.meetings = {}
        self.last_work_end = 0
        self.ranks = [Rank(self, number) for number in range(ranks)]

    def dice(self, *actor):
        return random.Random(repr((self.seed, actor)))

    def seat(self, key, needed, is_needed=True, waits=True):
        return Seat(self.meetings.setdefault(key, Meeting(needed)), is_needed, waits)

    def is_changed(self, target, text=""):
        return any(c.target == target and re.search(c.pattern or "", text) for c in self.changes)

    def factor(self, target, text):
        matching = (c.factor for c in self.changes if c.target == target and re.search(c.pattern, text))
        return next(matching, None)

    def length_of(self, work):
        factors = self.factor("name", work.name), self.factor("class", class_of(work)), 1
        return work.ns * next(f for f in factors if f is not None)


class Rank:
    def __init__(self, cluster, number):
        self.cluster, self.number, self.pid = cluster, number, 4000 + 100 * number
        self.queue_depth = cluster.dice("queue").randint(1021, 1024)
        self.correlations = itertools.count(1)
        self.streams = []
        self.events = []

    def stream(self, number, role=None):
        self.streams.append(Stream(self, number, role))
        return self.streams[-1]

    def pending(self):
        return [signal for stream in self.streams for signal in stream.pending()]

    def record(self, category, name, pid, tid, start, args):
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid,
                            "ts": (EPOCH_NS + start) / US, "dur": (self.cluster.clock.now - start) / US,
                            "args": args})

    def trace(self):
        world = {"backend": "nccl", "rank": self.number, "world_size": len(self.cluster.ranks)}
        events = [e for e in self.events if e["pid"] == self.number or not self.cluster.has("no-host")]
        return json.dumps({"schemaVersion": 1, "distributedInfo": world, "traceEvents": events})


class Stream:
    def __init__(self, rank, number, role):
        self.rank, self.number, self.role, self.clock = rank, number, role, rank.cluster.clock
        self.dice = rank.cluster.dice("stream", rank.number, number)
        self.launches = []  # for each, the signal of its end
        self.gates = []  # what the next work waits for on other streams
        self.trigger = None  # from which a dependent launch may start

    def pending(self):
        return self.launches[-1:] + self.gates

    def free_slot(self):
        return self.launches[-self.rank.queue_depth:][:1] if len(self.launches) >= self.rank.queue_depth else []

    def submit(self, works, correlation):
        """Returns the signals of the first work's start and the last work's end."""
        between = self.dice.uniform
        ready = self.clock.now + between(4, 8) * US
        # The legacy default stream and the blocking streams wait for each other.
        self.gates += [s for other in self.rank.streams if self.role and other.role not in (None, self.role)
                       for s in other.pending()]
        awaits, self.gates = [(s, between(1.5, 3) * US) for s in self.gates], []
        done, first = self.launches[-1] if self.launches else None, None
        for work in works:
            before, started, trigger, done = done, Signal(), Signal(), Signal()
            if before:
                awaits.append((self.trigger if work.is_dependent else before, between(1, 2) * US))
            self.clock.start(self.execute(work, correlation, ready, awaits, before, between(0, US),
                                          started, trigger, done))
            awaits, first, self.trigger = [], first or started, trigger
        self.launches.append(done)
        return first, done

    def execute(self, work, correlation, ready, awaits, before, lag, started, trigger, done):
        cluster = self.rank.cluster
        for signal, latency in awaits:
            yield signal
            ready = max(ready, signal.time + latency)
        yield self.clock.until(ready)
        self.clock.fire(started)
        if before:
            yield before
        if work.seat:
            meeting = work.seat.meeting
            meeting.missing -= work.seat.is_needed
            if work.seat.is_needed and meeting.missing == 0:
                self.clock.fire(meeting.complete)
            if work.seat.waits:
                yield meeting.complete
            yield lag
        yield 0.7 * cluster.length_of(work)
        self.clock.fire(trigger)
        yield 0.3 * cluster.length_of(work)
        args = {"device": self.rank.number, "context": 1, "stream": self.number, "correlation": correlation}
        self.rank.record(work.category, work.name, self.rank.number, self.number, started.time, {**args, **work.args})
        cluster.last_work_end = self.clock.now
        self.clock.fire(done)


class Thread:
    """A host thread. Methods that take time are generators: call them with `yield from`."""

    def __init__(self, rank, number):
        self.rank, self.tid, self.clock = rank, rank.pid + number, rank.cluster.clock
        self.dice = rank.cluster.dice("thread", rank.number, number)
        self.factor = None  # of the outermost open scope that a change matches
        self.depth = 0  # of its scopes, not counting a step's
        self.is_in_graph = False  # what it does then costs the host nothing

    @contextlib.contextmanager
    def scope(self, category, name, args=None):
        start, outer = self.clock.now, (self.factor, self.depth)
        if self.factor is None:
            self.factor = self.rank.cluster.factor("host", name)
        self.depth += not name.startswith("ProfilerStep")
        yield
        self.factor, self.depth = outer
        self.rank.record(category, name, self.rank.pid, self.tid, start, args or {})

    def spend(self, us):
        factor = self.factor if self.depth else self.rank.cluster.factor("host", "(no scope)")
        ns = us * US * self.dice.uniform(0.85, 1.15) * (1 if factor is None else factor)
        yield 0 if self.is_in_graph else ns

    def stall(self, us):
        """The profiler holds the thread, for as long whatever is changed."""
        start = self.clock.now
        yield us * US
        self.rank.record("overhead", "Activity Buffer Request", -1, 0, start, {})

    @contextlib.contextmanager
    def call(self, name):
        correlation = next(self.rank.correlations)
        with self.scope("cuda_runtime", name, {"correlation": correlation}):
            yield correlation

    @contextlib.contextmanager
    def sync_call(self, name, kind, stream=None, marker=None):
        """With enable_cuda_sync_events, a record on the device's row says what the call awaits."""
        start = self.clock.now
        with self.call(name) as correlation:
            yield
        if not self.rank.cluster.has("recorded"):
            return
        args = {"cuda_sync_kind": kind, "stream": stream.number if stream else NO_STREAM,
                "correlation": correlation, "device": self.rank.number, "context": 1}
        if marker:
            args.update(wait_on_stream=marker.stream, wait_on_cuda_event_record_corr_id=marker.correlation,
                        wait_on_cuda_event_id=marker.correlation % 16)
        self.rank.record("cuda_sync", kind, self.rank.number, stream.number if stream else -1, start, args)

    def block_on(self, name, signals):
        yield from self.spend(1.5)
        if not self.rank.cluster.is_changed("no-wait", name):
            yield from signals
        yield from self.spend(4)

    def launch(self, stream, works, name="cudaLaunchKernel", us=6):
        with self.call(name) as correlation:
            yield from self.spend(us * 0.6)
            if not self.is_in_graph:
                yield from stream.free_slot()
            _, done = stream.submit(works, correlation)
            if self.rank.cluster.has("blocking"):
                yield done
            yield from self.spend(us * 0.4)

    def copy_pageable(self, stream, work):
        """A copy from pageable memory returns once it is under way, and one to it when it is done."""
        with self.call("cudaMemcpyAsync") as correlation:
            yield from self.spend(6)
            started, done = stream.submit([work], correlation)
            if "DtoH" in work.name:
                yield done
                yield from self.spend(5)
            else:
                yield started
                yield 0.9 * self.rank.cluster.length_of(work)

    def copy_staged(self, stream, work):
        """A small synchronous copy drains its stream, and returns before it has run."""
        with self.call("cudaMemcpy") as correlation:
            yield from self.block_on("cudaMemcpy", stream.pending())
            stream.submit([work], correlation)
            yield from self.spend(1)

    def free(self):
        with self.call("cudaFree"):
            yield from self.block_on("cudaFree", self.rank.pending())
            yield from self.spend(120)

    def spin(self, signals):
        """Waits with no call. It is as slow to notice as real spins and frameworks are."""
        lag = self.dice.uniform(10, 100) * US
        yield from signals
        yield lag

    def poll(self, marker, pause_us):
        while True:
            with self.call("cudaEventQuery"):
                is_done = all(s.time is not None for s in marker.awaits)
                yield 2 * US
            if is_done:
                return
            yield pause_us * US

    def record_event(self, stream):
        with self.call("cudaEventRecord") as correlation:
            yield from self.spend(2)
        return Marker(stream.number, correlation, stream.pending())

    def wait_event(self, stream, marker):
        with self.sync_call("cudaStreamWaitEvent", "Stream Wait Event", stream, marker):
            yield from self.spend(1.5)
            stream.gates += marker.awaits

    def wait_stream(self, stream, producer):
        marker = yield from self.record_event(producer)
        yield from self.spend(1)
        yield from self.wait_event(stream, marker)

    def sync_event(self, marker):
        with self.sync_call("cudaEventSynchronize", "Event Sync", marker=marker):
            yield from self.block_on("cudaEventSynchronize", marker.awaits)

    def sync_stream(self, stream):
        with self.sync_call("cudaStreamSynchronize", "Stream Sync", stream):
            yield from self.block_on("cudaStreamSynchronize", stream.pending())

    def sync_device(self):
        with self.sync_call("cudaDeviceSynchronize", "Context Sync"):
            yield from self.block_on("cudaDeviceSynchronize", self.rank.pending())

    def hand_off(self, worker, job):
        """Sleeps while the worker does the job, which counts as nested in this thread's scopes."""
        worker.factor, worker.depth = self.factor, self.depth
        yield from self.spend(40)
        yield from job
        yield from self.spend(30)
