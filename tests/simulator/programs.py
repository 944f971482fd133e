"""Random training loops, and changes to try on them. A seed settles everything."""

import collections
import math
import random

from machine import Change, Cluster
from trainer import Trainer

Layer = collections.namedtuple("Layer", "op kernel kernel_us host_us forks reduces pointwise")

OPERATORS = [("aten::mm", "gemm_128x64", 3), ("aten::conv2d", "conv_implicit", 2),
             ("aten::add", "elementwise_add", 0.3), ("aten::layer_norm", "norm_rows", 0.5)]

# Each feature, and the share of programs that draw it.
FEATURES = {
    "recorded": 0.5,  # the trace has cuda_sync records
    "autograd": 0.7,  # a backward pass on another thread
    "fork": 0.5,  # some layers run a branch on a second stream
    "prefetch": 0.4,  # the batch is copied from pinned memory on its own stream; else the copy blocks
    "graph": 0.25,
    "flood": 0.1,  # more launches than the queue holds
    "watchdog": 0.3,  # a thread that polls, and holds nothing up
    "pointwise": 0.3,  # runs of small kernels, which can be fused
    "dependent": 0.1,  # kernels start before the one before has ended
    "unscoped": 0.2,  # the host spends time in no scope
    "stall": 0.1,  # the profiler holds the thread once
    "blocking": 0.05,  # every launch holds its kernel
    "loader": 0.15,  # a thread of its own prepares and uploads two batches ahead
    "default-stream": 0.15,  # the branch needs no calls to wait, as the main stream is the legacy one
    "no-host": 0.04,  # the trace has only the device's work
    "shards": 0.4,  # collectives that the next layer awaits at once
    "broadcast": 0.3,  # of the batch, by a root that waits for nobody
    "pipeline": 0.3,  # the ranks are stages, which send to each other
    "1f1b": 0.5,  # the stages alternate forward and backward; else all forward passes come first
    "buffered": 0.3,  # a send ends without waiting for its receive
}
NEEDS = {"default-stream": "fork", "1f1b": "pipeline", "buffered": "pipeline"}
EXCLUDES = {"pipeline": {"shards", "broadcast", "blocking", "flood"}, "loader": {"prefetch"}, "no-host": {"recorded"}}
OF_SEVERAL_RANKS = {"shards", "broadcast", "pipeline"}

# How a step ends. Only the first four leave a fence in the trace.
ENDINGS = ["item", "sync-device", "sync-stream", "sync-event", "run-ahead",
           "spin", "frame", "poll", "spin-behind", "free", "staged-copy"]
FENCES = {"sync-device": "cudaDeviceSynchronize", "sync-stream": "cudaStreamSynchronize", "free": "cudaFree"}


def spread(dice, low, high):
    return math.exp(dice.uniform(math.log(low), math.log(high)))


class Program:
    def __init__(self, seed):
        dice = random.Random(seed)
        self.seed = seed
        self.ranks = dice.choice([1, 1, 1, 2, 2, 3, 4])
        self.features = self.pick_features(dice)
        self.has = self.features.__contains__
        self.ending = dice.choice(ENDINGS)
        self.microbatches = dice.randint(2, 4) if self.has("pipeline") else 1
        self.steps = dice.randint(4, 5) if self.has("flood") or self.has("pipeline") else dice.randint(5, 8)
        self.kernel_us, self.host_us = spread(dice, 20, 600), spread(dice, 20, 150)
        self.layers = [self.layer(dice, i) for i in range(dice.randint(4, 6 if self.has("pipeline") else 12))]
        busy_us = sum(max(layer.kernel_us, layer.host_us) for layer in self.layers)
        self.loader_us = busy_us * spread(dice, 0.1, 2) * (3 if self.has("loader") else 1)
        self.copy_us = busy_us * spread(dice, 0.02, 0.3)
        self.unscoped_us = busy_us * spread(dice, 0.1, 1) * self.has("unscoped")
        self.transfer_us = self.kernel_us * spread(dice, 1, 12) / (4 if self.has("pipeline") else 1)
        self.poll_us = spread(dice, 20, 150)
        self.efficiency = dice.uniform(0.2, 0.9)
        self.bucket = dice.randint(2, 5)
        self.flood = dice.randint(1100, 1400), spread(dice, 25, 60)
        self.slowness = [dice.choice([1, 1, dice.uniform(1, 1.4)]) for _ in range(self.ranks)]
        self.changes = self.pick_changes(dice)

    def pick_features(self, dice):
        drawn = {name for name, share in FEATURES.items() if dice.random() < share}
        if self.ranks == 1:
            drawn -= OF_SEVERAL_RANKS
        drawn = drawn.difference(*(EXCLUDES.get(name, ()) for name in drawn))
        return {name for name in drawn if NEEDS.get(name, name) in drawn}

    def layer(self, dice, index):
        op, kernel, weight = OPERATORS[index] if index < len(OPERATORS) else dice.choice(OPERATORS)
        pointwise = [self.kernel_us * spread(dice, 0.2, 1) for _ in range(dice.choice([0, 2, 4]) if index else 3)]
        return Layer(op, kernel, self.kernel_us * weight * spread(dice, 0.5, 2), self.host_us * spread(dice, 0.5, 2),
                     self.has("fork") and (index == 1 or dice.random() < 0.3),
                     self.has("shards") and (index == 2 or dice.random() < 0.3),
                     pointwise if self.has("pointwise") else [])

    def pick_changes(self, dice):
        """Blind to the outcome, so some changes gain nothing, which whatif must also see."""
        has, factors = self.has, [0, 0.1, 0.25, 0.5, 0.7, 1.5, 2, 3]
        names = ["gemm", "gemm|conv", "gemm|conv|norm|elementwise", "."]
        names += ["branch"] * has("fork") + ["tiny"] * 4 * has("flood")
        work = [("name", name) for name in names] + [("class", "comm")] * 3 * (self.ranks > 1)
        host = ["decode", "decode", "aten::", "forward"] + ["backward"] * has("autograd")
        host += [r"^\(no scope\)$"] * 4 * has("unscoped")
        named = [Change("graph", "forward"), Change("roof", "gemm")] + [Change("balance")] * (self.ranks > 1)
        named += [Change("fuse", "pointwise")] * 3 * has("pointwise")
        named += [Change("no-wait", FENCES.get(self.ending))] * 3 * (self.ending in FENCES)
        on_device = Change(*dice.choice(work), dice.choice(factors))
        on_host, by_name = Change("host", dice.choice(host), dice.choice(factors)), dice.choice(named)
        if has("no-host"):
            return [on_device]
        if has("blocking") and by_name.target == "graph":
            by_name = on_host
        return dice.choice([[on_device]] * 3 + [[on_host], [on_device, on_host]] + [[by_name]] * 2)

    def __str__(self):
        return " ".join([f"ranks={self.ranks}", self.ending] + sorted(self.features))

    def run(self, changes):
        """Every rank starts its first step at time 0."""
        cluster = Cluster(self.seed, self.ranks, self.features, changes)
        for rank in cluster.ranks:
            cluster.clock.start(Trainer(self, rank).train())
        cluster.clock.run()
        return cluster
