"""An ordinary PyTorch program. `products.py SET` prints a digest of each result of a set."""
import hashlib
import itertools
import sys
import time

import torch
import torch.nn.functional as F

torch.manual_seed(1)
torch.set_default_device("cuda")
BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32
E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2


def normal(dtype, *shape):
    return torch.randn(shape).to(dtype)


def scaled(a, b, out, bias=None, fast=False):
    return torch._scaled_mm(a, b.T, torch.tensor(0.5), torch.tensor(0.25), bias=bias,
                            out_dtype=out, use_fast_accum=fast)


def replayed(work):
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()
    for _ in range(5):
        graph.replay()
    return result.clone()


def covered():
    shapes = [(1, 512, 768), (333, 1, 77), (257, 1031, 129), (64, 64, 65536), (2048, 1024, 4096)]
    for dtype, tf32 in (BF16, False), (FP16, False), (FP32, True), (FP32, False):
        torch.backends.cuda.matmul.allow_tf32 = tf32
        for (m, n, k), positive in itertools.product(shapes, (False, True)):
            a, b, c = normal(dtype, m, k) / 8, normal(dtype, n, k), normal(dtype, m, n)
            a, b = (a.abs(), b.abs()) if positive else (a, b)
            yield a @ b.T
            yield a.T.contiguous().T @ b.T.contiguous()
            yield F.linear(a, b, c[0])
            yield torch.addmm(c, a, b.T, alpha=-0.5, beta=2)
        a, b = normal(dtype, 24, 100, 64), normal(dtype, 24, 64, 200)
        yield a @ b
        yield torch.baddbmm(normal(dtype, 24, 100, 200), a, b[:1].expand(24, -1, -1))
        yield (a * 0) @ b
    pairs = (E4M3, E4M3), (E4M3, E5M2), (E5M2, E4M3)
    for (first, second), out, fast in itertools.product(pairs, (BF16, FP16, FP32), (False, True)):
        bias = None if out == FP32 else normal(out, 512)
        yield scaled(normal(first, 256, 2048), normal(second, 512, 2048), out, bias, fast)


def hard():
    """Alarms and gaps in the checks are allowed here, but no other bits."""
    for dtype, k in itertools.product((BF16, FP16, FP32), (256, 32768)):
        a, b = normal(dtype, 96, k), normal(dtype, k, 80)
        halves = torch.cat([torch.ones(k // 2), -torch.ones(k // 2)]).to(dtype)
        yield (a.abs() * halves) @ b.abs()
        yield torch.full_like(a, 0.1) @ torch.full_like(b, 0.7)
        yield (a * (3 * torch.randn(96, k)).exp().to(dtype)) @ b
        for scale in 1e-38, 1e-20, 1e-6, 100, 1e19:
            yield (a * scale) @ b
            yield (a * scale) @ (b * scale)
        a[3, 5], b[7, 9] = float("nan"), float("inf")
        yield a @ b
    for dtype in torch.float64, torch.complex64, torch.complex128:
        a = normal(dtype, 3, 50, 50)
        yield from (a[0] @ a[1], a @ a)
    a, b = normal(BF16, 256, 512), normal(BF16, 128, 512)
    yield replayed(lambda: torch._addmm_activation(b[:, 0].contiguous(), a, b.T, use_gelu=True))
    yield scaled(a.to(E4M3), b.to(E4M3), E4M3)
    yield torch._scaled_mm(a.to(E4M3), b.to(E4M3).T, torch.rand(256, 1), torch.rand(1, 128), out_dtype=BF16)
    yield torch._int_mm(a.to(torch.int8), b.to(torch.int8).T)
    yield torch.linalg.solve(normal(FP32, 700, 700), normal(FP32, 700, 40))
    yield torch.linalg.inv(normal(FP32, 20, 40, 40))
    torch.backends.cuda.preferred_blas_library("cublaslt")
    yield a @ b.T
    yield a.view(4, 64, 512) @ b.view(4, 32, 512).mT


def repairable():
    """Twelve products, with the replays. Prints whether each result is right."""
    a, b, bias = normal(E4M3, 256, 1024), normal(E4M3, 512, 1024), normal(BF16, 512)
    exact = a.double() @ b.double().T
    results = [(scaled(a, b, BF16, bias, fast), exact / 8 + bias) for fast in (False, True)]
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        for dtype in BF16, FP16:
            x, w = a.to(dtype), b.to(dtype)
            results += [(x @ w.T, exact), (F.linear(x, w, bias.to(dtype)), exact + bias)]
        torch.cuda.synchronize()
    results.append((replayed(lambda: x @ w.T), exact))
    for found, wanted in results:
        print("right" if (found - wanted).abs().max() < 2 else "wrong")
    return []


def unrepairable():
    """Another stream keeps changing a factor, so that no two recomputations agree."""
    a, b = normal(BF16, 8, 1 << 18), normal(BF16, 8, 1 << 18)
    changed = b[0, :256].normal_()
    torch.cuda.synchronize()
    first, second = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(first):
        result = a @ b.T
    with torch.cuda.stream(second):
        while not first.query():
            changed.normal_()
    time.sleep(0.5)
    yield result


for result in {work.__name__: work for work in (covered, hard, repairable, unrepairable)}[sys.argv[1]]():
    print(hashlib.sha256(result.contiguous().flatten().view(torch.uint8).cpu().numpy()).hexdigest())
