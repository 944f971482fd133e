"""A program of programs.py, as one rank runs it."""

import itertools
import statistics

from clock import Signal
from machine import US, Thread, Work

PEAK_TFLOPS = 100
BATCHES_AHEAD = 2
STREAM_ROLES = {7: "default", 13: "blocking"}


class Trainer:
    def __init__(self, program, rank):
        self.program, self.rank, self.cluster, self.has = program, rank, rank.cluster, program.has
        self.main, self.autograd, self.watchdog, self.loader = (Thread(rank, n) for n in range(4))
        roles = STREAM_ROLES if self.has("default-stream") else {}
        self.compute, self.side, self.upload, self.comm = (rank.stream(n, roles.get(n)) for n in (7, 13, 20, 24))
        self.links = {}  # a stream for each direction to each neighbour
        self.dice = rank.cluster.dice("kernels", rank.number)
        self.collectives, self.passes = itertools.count(), itertools.count()
        self.batches_ready, self.batches_taken = ([Signal() for _ in range(program.steps)] for _ in range(2))
        self.slowness = program.slowness[rank.number]
        if self.cluster.is_changed("balance"):
            self.slowness = statistics.median(program.slowness)
        self.last_step_done = []
        self.finished = False

    def kernel(self, name, us, is_dependent=False):
        return Work(name, us * US * self.slowness * self.dice.uniform(0.97, 1.03), is_dependent=is_dependent)

    def copy(self, direction, us):
        return Work(f"Memcpy {direction}", us * US, "gpu_memcpy", {"bytes": round(us * 10000)})

    def train(self):
        for feature, thread in ("watchdog", self.watch), ("loader", self.load_ahead):
            if self.has(feature):
                self.cluster.clock.start(thread())
        for step in range(self.program.steps):
            with self.main.scope("user_annotation", f"ProfilerStep#{step + 1}"):
                yield from self.main.spend(20 + self.program.unscoped_us)
                yield from self.take_batch(step) if self.has("loader") else self.load()
                if self.has("stall") and step == 1:
                    yield from self.main.stall(3000)
                if self.has("broadcast"):
                    yield from self.broadcast()
                yield from self.run_stage(step) if self.has("pipeline") else self.run_replica()
                yield from self.optimize()
                yield from self.end_step()
            yield from self.main.spend(10)
        yield from self.main.sync_device()
        self.finished = True

    def watch(self):
        while not self.finished:
            yield 2000 * US
            with self.watchdog.call("cudaEventQuery"):
                yield from self.watchdog.spend(3)

    def operator(self, thread, name, us, stream, work, args=None):
        with thread.scope("cpu_op", name, args):
            yield from thread.spend(us * 0.6)
            yield from thread.launch(stream, [work])
            yield from thread.spend(us * 0.15)
        with thread.scope("cpu_op", "aten::view"):
            yield from thread.spend(us * 0.25)

    def decode(self, thread):
        with thread.scope("user_annotation", "decode"):
            yield from thread.spend(self.program.loader_us)

    def load(self):
        main, us = self.main, self.program.copy_us
        with main.scope("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"):
            yield from self.decode(main)
        with main.scope("cpu_op", "aten::copy_"):
            yield from main.spend(8)
            if self.has("prefetch"):
                yield from main.launch(self.upload, [self.copy("HtoD (Pinned -> Device)", us)], "cudaMemcpyAsync")
            else:
                yield from main.copy_pageable(self.compute, self.copy("HtoD (Pageable -> Device)", us))
                yield from main.sync_stream(self.compute)
        if self.has("prefetch"):
            yield from main.wait_stream(self.compute, self.upload)

    def load_ahead(self):
        """The queue between the two threads leaves no event."""
        thread, us = self.loader, self.program.copy_us
        for step, ready in enumerate(self.batches_ready):
            if step >= BATCHES_AHEAD:
                yield from thread.spin([self.batches_taken[step - BATCHES_AHEAD]])
            yield from self.decode(thread)
            yield from thread.launch(self.upload, [self.copy("HtoD (Pinned -> Device)", us)], "cudaMemcpyAsync")
            yield from thread.launch(self.upload, [Work("crop_mirror", us * US / 2)])
            yield from thread.sync_event((yield from thread.record_event(self.upload)))
            self.cluster.clock.fire(ready)

    def take_batch(self, step):
        with self.main.scope("user_annotation", "next_batch"):
            yield from self.main.spin([self.batches_ready[step]])
        self.cluster.clock.fire(self.batches_taken[step])

    def run_replica(self):
        number = yield from self.forward()
        if self.has("autograd"):
            yield from self.backward(number)
        elif self.program.ranks > 1:
            yield from self.all_reduce(self.main)
        if self.program.ranks > 1:
            yield from self.main.wait_stream(self.compute, self.comm)

    def run_stage(self, step):
        count, stage = self.program.microbatches, self.rank.number
        ahead = min(self.program.ranks - 1 - stage, count) if self.has("1f1b") else count
        order = "F" * ahead + "FB" * (count - ahead) + "B" * ahead
        numbers = []
        for at, letter in enumerate(order):
            message, way = (step, letter, order[:at].count(letter)), 1 if letter == "F" else -1
            yield from self.exchange("recv", stage - way, message)
            if letter == "F":
                numbers.append((yield from self.forward()))
            else:
                yield from self.backward(numbers.pop(0))
            yield from self.exchange("send", stage + way, message)

    def forward(self):
        """Returns the number of the pass."""
        main, layers, number = self.main, self.program.layers, next(self.passes)
        with main.scope("user_annotation", "forward"):
            if self.cluster.is_changed("graph", "forward"):
                yield from main.spend(15)
                main.is_in_graph = True
            for index in range(len(layers)):
                yield from self.forward_layer(number, index)
            if self.has("graph"):
                nodes = [self.kernel(layer.kernel, layer.kernel_us / 2) for layer in layers * 2]
                yield from main.launch(self.compute, nodes, "cudaGraphLaunch", us=30)
            if self.has("flood"):
                count, us = self.program.flood
                with main.scope("cpu_op", "aten::_foreach_mul_"):
                    for _ in range(count):
                        yield from main.launch(self.compute, [self.kernel("tiny_scale", us)], us=4)
                        yield from main.spend(1.5)
            main.is_in_graph = False
        return number

    def forward_layer(self, number, index):
        main, layer = self.main, self.program.layers[index]
        has_waits = layer.forks and not self.has("default-stream")
        if has_waits:
            yield from main.wait_stream(self.side, self.compute)
        if layer.forks:
            branch = self.kernel("branch_attention", self.program.kernel_us * (1 + index % 4))
            yield from self.operator(main, "aten::bmm", layer.host_us, self.side, branch)
        work = self.kernel(layer.kernel, layer.kernel_us, self.has("dependent") and index > 0)
        args = self.sequence(number, index, 0)
        if layer.op == "aten::mm":
            rows = round(layer.kernel_us * self.program.efficiency * PEAK_TFLOPS / 2)
            args.update({"Input Dims": [[rows, 1000], [1000, 1000]], "Input type": ["float", "float"]})
            if self.cluster.is_changed("roof", work.name):
                work = work._replace(ns=2 * rows / PEAK_TFLOPS * US)
        yield from self.operator(main, layer.op, layer.host_us, self.compute, work, args)
        small = [self.kernel(f"pointwise_{i}", us) for i, us in enumerate(layer.pointwise)]
        if small and self.cluster.is_changed("fuse", "pointwise"):
            small = [max(small, key=lambda work: work.ns)]
        for work in small:
            yield from self.operator(main, "aten::mul", self.program.host_us, self.compute, work)
        if has_waits:
            yield from main.wait_stream(self.compute, self.side)
        if layer.reduces:
            yield from self.all_reduce(main)
            yield from main.wait_stream(self.compute, self.comm)

    def sequence(self, number, index, forward_thread):
        return {"Sequence number": number * len(self.program.layers) + index, "Fwd thread id": forward_thread}

    def backward(self, number):
        with self.main.scope("user_annotation", "backward"):
            if self.has("autograd"):
                yield from self.main.hand_off(self.autograd, self.backward_layers(self.autograd, number))
            else:
                yield from self.backward_layers(self.main, number)

    def backward_layers(self, thread, number):
        for index, layer in reversed(list(enumerate(self.program.layers))):
            node, args = layer.op[len("aten::"):].title() + "Backward0", self.sequence(number, index, 1)
            with thread.scope("cpu_op", f"autograd::engine::evaluate_function: {node}", args):
                yield from thread.spend(5)
                for part in ("_dgrad", "_wgrad"):
                    work = self.kernel(layer.kernel + part, layer.kernel_us)
                    yield from self.operator(thread, layer.op, layer.host_us * 0.6, self.compute, work)
                if self.program.ranks > 1 and not self.has("pipeline") and index % self.program.bucket == 0:
                    yield from self.all_reduce(thread)
            yield from thread.spend(3)

    def communicate(self, thread, stream, operation, kernel, seat, size=1, args=None):
        ranks = self.program.ranks
        args = {"Collective name": operation, "In msg nelems": size << 20, "Out msg nelems": size << 20,
                "Group size": ranks, "dtype": "Float", "Process Group Name": "0",
                "Process Group Ranks": str(list(range(ranks))), **(args or {})}
        work = Work(f"ncclDevKernel_{kernel}", self.program.transfer_us * US * size / 2, "kernel", args, seat)
        with thread.scope("cpu_op", f"c10d::{operation}_"):
            yield from thread.spend(15)
            yield from thread.wait_stream(stream, self.compute)
            with thread.scope("user_annotation", f"nccl:{operation}"):
                yield from thread.spend(10)
                yield from thread.launch(stream, [work], "cudaLaunchKernelExC")
            yield from thread.record_event(stream)

    def all_reduce(self, thread):
        number = next(self.collectives)
        yield from self.communicate(thread, self.comm, "allreduce", "AllReduce_Sum_f32_RING_LL",
                                    self.cluster.seat(number, self.program.ranks), 1 + number % 3)

    def broadcast(self):
        is_root = self.rank.number == 0
        seat = self.cluster.seat(next(self.collectives), 1, is_needed=is_root)
        yield from self.communicate(self.main, self.comm, "broadcast", "Broadcast_RING_LL", seat)
        yield from self.main.wait_stream(self.compute, self.comm)

    def exchange(self, operation, partner, message):
        if not 0 <= partner < self.program.ranks:
            return
        if (operation, partner) not in self.links:
            self.links[operation, partner] = self.rank.stream(28 + 4 * len(self.links))
        stream, is_send = self.links[operation, partner], operation == "send"
        key = (*message, min(partner, self.rank.number))
        seat = self.cluster.seat(key, 1, is_needed=is_send) if self.has("buffered") else self.cluster.seat(key, 2)
        yield from self.communicate(self.main, stream, operation, "SendRecv", seat,
                                    args={"Dst Rank" if is_send else "Src Rank": partner})
        if not is_send:
            yield from self.main.wait_stream(self.compute, stream)

    def optimize(self):
        with self.main.scope("user_annotation", "Optimizer.step#SGD.step"):
            for _ in range(3):
                work = self.kernel("elementwise_update", self.program.kernel_us / 2)
                yield from self.operator(self.main, "aten::add_", self.program.host_us, self.compute, work)

    def end_step(self):
        main, ending = self.main, self.program.ending
        if ending == "item":
            with main.scope("cpu_op", "aten::item"):
                yield from main.spend(5)
                yield from main.copy_pageable(self.compute, self.copy("DtoH (Device -> Pageable)", 2))
                yield from main.sync_stream(self.compute)
        elif ending == "sync-device":
            yield from main.sync_device()
        elif ending == "sync-stream":
            yield from main.sync_stream(self.compute)
        elif ending == "sync-event":  # the host stays at most one step ahead
            earlier, self.last_step_done = self.last_step_done, (yield from main.record_event(self.compute))
            if earlier:
                yield from main.sync_event(earlier)
        elif ending == "spin":
            yield from main.spin(self.compute.pending())
        elif ending == "spin-behind":
            earlier, self.last_step_done = self.last_step_done, self.compute.pending()
            yield from main.spin(earlier)
        elif ending == "frame":
            with main.scope("python_function", "api.py(3120): block_until_ready"):
                yield from main.spin(self.compute.pending())
        elif ending == "poll":
            yield from main.poll((yield from main.record_event(self.compute)), self.program.poll_us)
        elif ending == "free":
            yield from main.free()
        elif ending == "staged-copy":
            yield from main.copy_staged(self.compute, self.copy("HtoD (Pageable -> Device)", 2))
