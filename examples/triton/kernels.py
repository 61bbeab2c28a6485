"""Usage: kernels.py [--save DIR] [--time] [NAME:CAPABILITY...]

Compiles Triton kernels ahead of time, down to machine code, with gollc as the PTX stage. It needs no GPU.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import triton
import triton.language as tl
from triton._C.libtriton import llvm
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice

OWN_STAGE = llvm.translate_to_asm

import use_gollc  # noqa: E402


@triton.jit
def softmax(x: "*fp32", out: "*fp32", n: "i32"):
    at = tl.program_id(0) * n + tl.arange(0, 4096)
    inside = tl.arange(0, 4096) < n
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, weights / tl.sum(weights, 0), mask=inside)


@triton.jit
def layer_norm(x: "*fp16", weight: "*fp16", out: "*fp16", n: "i32"):
    start = tl.program_id(0) * n
    sums, squares = tl.zeros([1024], tl.float32), tl.zeros([1024], tl.float32)
    for base in range(0, n, 1024):
        at = base + tl.arange(0, 1024)
        part = tl.load(x + start + at, mask=at < n, other=0).to(tl.float32)
        sums, squares = sums + part, squares + part * part
    mean = tl.sum(sums, 0) / n
    scale = tl.rsqrt(tl.sum(squares, 0) / n - mean * mean + 1e-5)
    for base in range(0, n, 1024):
        at = base + tl.arange(0, 1024)
        part = tl.load(x + start + at, mask=at < n).to(tl.float32)
        tl.store(out + start + at, (part - mean) * scale * tl.load(weight + at, mask=at < n), mask=at < n)


@triton.jit
def dropout(x: "*bf16", out: "*bf16", n: "i32", seed: "i32"):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    value = tl.load(x + at, mask=at < n).to(tl.float32)
    active = value * (1 + libdevice.erf(value * 0.70710678)) / 2
    tl.store(out + at, tl.where(tl.rand(seed, at) > 0.1, active / 0.9, 0), mask=at < n)


@triton.jit
def column_sums(x: "*fp32", totals: "*fp32", out: "*fp32", n: "i32"):
    rows, columns = tl.program_id(0) * 64 + tl.arange(0, 64), tl.program_id(1) * 64 + tl.arange(0, 64)
    tile = tl.load(x + rows[:, None] * n + columns[None, :])
    tl.atomic_add(totals + columns, tl.sum(tile, 0))
    tl.store(out + columns[:, None] * n + rows[None, :], tl.trans(tl.cumsum(tile, 1)))


@triton.jit
def matmul(a: "*fp16", b: "*fp16", out: "*fp16", n: "i32"):
    rows, columns = tl.program_id(0) * 128 + tl.arange(0, 128), tl.program_id(1) * 128 + tl.arange(0, 128)
    total = tl.zeros((128, 128), tl.float32)
    for base in range(0, n, 64):
        inner = base + tl.arange(0, 64)
        left = tl.load(a + rows[:, None] * n + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * n + columns[None, :]), total)
    tl.store(out + rows[:, None] * n + columns[None, :], total.to(tl.float16))


@triton.jit
def tiled_matmul(a: "*fp16", b: "*fp16", out: "*fp16", n: "i32"):
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [64, 64])
    row, column, total = tl.program_id(0) * 128, tl.program_id(1) * 64, tl.zeros((128, 64), tl.float32)
    for base in range(0, n, 64):
        total = tl.dot(left.load([row, base]), right.load([base, column]), total)
    tl.make_tensor_descriptor(out, [n, n], [n, 1], [128, 64]).store([row, column], total.to(tl.float16))


@triton.jit
def attention(q: "*fp16", k: "*fp16", v: "*fp16", out: "*fp16", n: "i32"):
    rows, depth = tl.program_id(0) * 64 + tl.arange(0, 64), tl.arange(0, 64)
    query = tl.load(q + rows[:, None] * 64 + depth[None, :])
    top, norm, total = tl.full([64], -1e30, tl.float32), tl.zeros([64], tl.float32), tl.zeros([64, 64], tl.float32)
    for base in range(0, n, 64):
        at = (base + depth)[:, None] * 64 + depth[None, :]
        scores = tl.where(rows[:, None] >= base + depth[None, :], tl.dot(query, tl.trans(tl.load(k + at))) * 0.18, -1e30)
        higher = tl.maximum(top, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
        total = tl.dot(weights.to(tl.float16), tl.load(v + at), total * decay[:, None])
        top, norm = higher, norm * decay + tl.sum(weights, 1)
    tl.store(out + rows[:, None] * 64 + depth[None, :], (total / norm[:, None]).to(tl.float16))


KERNELS = {kernel.__name__: kernel for kernel in (softmax, layer_norm, dropout, column_sums, matmul, tiled_matmul, attention)}


def cpu_time(stage: Callable[..., str], arguments: tuple[object, ...]) -> float:
    """Returns the best of five runs, in milliseconds, counting any child process."""

    def now() -> float:
        children = getrusage(RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def once() -> float:
        start = now()
        stage(*arguments)
        return 1000 * (now() - start)

    return min(once() for _ in range(5))


def build(name: str, capability: int, options: argparse.Namespace) -> None:
    def stage(ir: str, *rest: object) -> str:
        if options.save:
            (options.save / f"{name}_{rest[1]}.ll").write_text(ir)
        if options.time:
            print(f"Triton {cpu_time(OWN_STAGE, (ir, *rest)):6.1f} ms, gollc {cpu_time(use_gollc.translate, (ir, *rest)):5.1f} ms", end="; ")
        return use_gollc.translate(ir, *rest)

    llvm.translate_to_asm, kernel = stage, KERNELS[name]
    signature = dict(kernel.fn.__annotations__)
    aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(signature))}
    compiled = triton.compile(triton.compiler.ASTSource(kernel, signature, attrs=aligned), GPUTarget("cuda", capability, 32))
    print(f"{name} for sm_{capability}: {len(compiled.asm['cubin'])} bytes;", compiled.asm["ptx"].splitlines()[1].strip("/ "))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--save", type=Path, help="keep each kernel's LLVM IR in this folder")
    parser.add_argument("--time", action="store_true", help="show the CPU time of Triton's own stage and of gollc's")
    parser.add_argument("builds", nargs="*", default=[f"{name}:{capability}" for name in KERNELS for capability in (80, 90, 100)])
    options = parser.parse_args()
    os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", triton.knobs.nvidia.ptxas.path)  # conda-forge has only one
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        for name, _, capability in (text.partition(":") for text in options.builds):
            build(name, int(capability), options)


if __name__ == "__main__":
    main()
