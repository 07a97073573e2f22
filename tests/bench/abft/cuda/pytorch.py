"""What protection costs PyTorch on a GPU, and how near its thresholds are.

    pytorch.py cost BUILD        times products and a training step, without and with the preload
    pytorch.py thresholds BUILD  the worst clean residual, and the least error that is repaired
    pytorch.py margins BUILD     that residual again, over many shapes and a transformer's products
    pytorch.py alarms BUILD      trains a small transformer both ways, and compares the weights
"""
import contextlib
import ctypes
import hashlib
import json
import os
import pathlib
import statistics
import subprocess
import sys

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

BF16, FP16, FP32, E4M3 = torch.bfloat16, torch.float16, torch.float32, torch.float8_e4m3fn
torch.set_default_device("cuda")
torch.manual_seed(1)


class Block(nn.Module):
    def __init__(self, width, fused):
        super().__init__()
        self.fused = fused
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x):
        q, k, v = self.qkv(self.norms[0](x)).unflatten(-1, (3, -1, 128)).permute(2, 0, 3, 1, 4)
        if self.fused:
            mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            future = torch.full((x.shape[1],) * 2, -torch.inf).triu(1)
            mixed = (q @ k.mT / 128**0.5 + future).softmax(-1) @ v
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.down(F.gelu(self.up(self.norms[1](x))))


def trainer(width, layers, fused, dtype):
    model = nn.Sequential(nn.Embedding(256, width), *(Block(width, fused) for _ in range(layers)),
                          nn.LayerNorm(width), nn.Linear(width, 256))
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.25 / width, fused=True)
    scaler = torch.amp.GradScaler(enabled=dtype == FP16)

    def step(tokens):
        with torch.autocast("cuda", dtype, enabled=dtype != FP32):
            loss = F.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return loss

    return model, step


def milliseconds(work, repeats):
    events = [torch.cuda.Event(enable_timing=True) for _ in range(9)]
    for event in events:
        for _ in range(repeats):
            work()
        event.record()
    torch.cuda.synchronize()
    return statistics.median(a.elapsed_time(b) for a, b in zip(events[1:], events[2:])) / repeats


def timed_works():
    for n in 1024, 2048, 4096, 8192, 16384:
        a, b = torch.randn(2, n, n, dtype=BF16)
        yield f"bfloat16, n = {n}", lambda: a @ b, min(200, 2 * 8 ** (15 - n.bit_length()))
    _, step = trainer(4096, 4, True, BF16)
    tokens = torch.randint(256, (4, 2049))
    yield "training step", lambda: step(tokens), 1


def serve_times():
    for name, work, repeats in timed_works():
        while input():
            print(json.dumps([name, milliseconds(work, repeats)]), flush=True)


def cost(build):
    """The two processes take turns, so that both find the GPU equally warm."""
    command = [sys.executable, __file__, "serve_times"]
    sides = [subprocess.Popen(prefix + command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
             for prefix in ([], [f"{build}/bin/lineflip", "run", "--"])]
    for _ in range(6):
        times = [], []
        for turn in (0, 1, 1, 0) * 2 + (0, 1):
            print("go", file=sides[turn].stdin, flush=True)
            name, time = json.loads(sides[turn].stdout.readline())
            times[turn].append(time)
        for side in sides:
            print(file=side.stdin, flush=True)
        plain, guarded = map(statistics.median, times)
        print(f"{name:20} {plain:9.3f} ms {guarded:9.3f} ms {100 * (guarded / plain - 1):6.1f} %")
    sys.exit(max(side.wait() for side in sides))


def manual():
    pages = sorted((pathlib.Path(__file__).resolve().parents[4] / "docs").glob("*.md"))
    return torch.tensor(list(b"".join(page.read_bytes() for page in pages)))


def passages(text):
    return text[torch.randint(len(text) - 257, (8, 1)) + torch.arange(257)]


def train():
    torch.use_deterministic_algorithms(True)
    torch.backends.cuda.matmul.allow_tf32 = True
    text = manual()
    for dtype in BF16, FP16, FP32:
        model, step = trainer(512, 2, False, dtype)
        for _ in range(200):
            loss = step(passages(text))
        weights = torch.cat([tensor.detach().flatten() for tensor in model.parameters()])
        print(dtype, f"loss {loss.item():.4f}", hashlib.sha256(weights.cpu().numpy()).hexdigest()[:16])


def alarms(build):
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    sides = [subprocess.Popen(prefix + [sys.executable, __file__, "train"], stdout=subprocess.PIPE, text=True)
             for prefix in ([], [f"{build}/bin/lineflip", "run", "--"])]
    plain, guarded = (side.communicate()[0] for side in sides)
    print(guarded + ("the same weights" if plain and plain == guarded else "unprotected:\n" + plain))


def structure(*fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": [
        (name, kind) for names, kind in fields for name in names.split()]})


# Those of abft_cuda.h.
Matrix = structure(("data", ctypes.c_void_p), ("format", ctypes.c_int), ("ld stride", ctypes.c_int64))
Scalar = structure(("value", ctypes.c_float), ("factors", ctypes.c_void_p * 3))
Product = structure(("m n k batch", ctypes.c_int64), ("trans_a trans_b", ctypes.c_int),
                    ("a b c d bias", Matrix), ("alpha beta", Scalar), ("promotes", ctypes.c_int))
Counts = structure(("calls corrected failed suspected unchecked passed_on flops unchecked_flops "
                    "nanoseconds closest", ctypes.c_uint64))


def guarded_counts(library, x, w, out, fast, error):
    """Of x w^T, with `error` added to one element."""
    def matrix(tensor, fp32_format):
        number = {BF16: 1, FP16: 2, FP32: fp32_format, E4M3: 5}[tensor.dtype]
        return Matrix(tensor.data_ptr(), number, tensor.shape[1], 0)

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
    def multiply(_):
        if x.dtype == E4M3:
            one = torch.tensor(1.0)
            out.copy_(torch._scaled_mm(x, w.T, one, one, out_dtype=out.dtype, use_fast_accum=fast))
        else:
            out.copy_(x @ w.T if x.dtype == out.dtype else torch.mm(x, w.T, out_dtype=out.dtype))
        out[5, 7] += error
        return 0

    torch.backends.cuda.matmul.allow_tf32 = fast
    product = Product(len(w), len(x), x.shape[1], 1, 1, 0, matrix(w, 3 + fast), matrix(x, 3 + fast),
                      d=matrix(out, 3), alpha=Scalar(1), promotes=not fast)
    guard = ctypes.c_void_p(library.abft_cuda_guard_create(None))
    library.abft_cuda_guard_run(guard, None, ctypes.byref(product), multiply, None)
    torch.cuda.synchronize()
    counts = library.abft_cuda_guard_counts(guard, product.a.format)
    library.abft_cuda_guard_destroy(guard)
    return counts


# The factors, the result, and whether TF32 or fast sums are allowed.
KINDS = (("bfloat16", BF16, BF16, False), ("bfloat16 to binary32", BF16, FP32, False),
         ("binary16", FP16, FP16, False), ("TF32", FP32, FP32, True), ("binary32", FP32, FP32, False),
         ("e4m3 to bfloat16", E4M3, BF16, False), ("the same, fast sums", E4M3, BF16, True))


def guard_library(build):
    library = ctypes.CDLL(f"{build}/lib/libabft_blas_cuda.so")
    library.abft_cuda_guard_create.restype = ctypes.c_void_p
    library.abft_cuda_guard_counts.restype = Counts
    return library


def thresholds(build):
    library = guard_library(build)
    print("n = 4096. Threshold / worst residual, and least error repaired / rms: normal, then positive data")
    for name, dtype, result, fast in KINDS:
        print(f"{name:22}", end="")
        data, out = torch.randn(2, 4096, 4096), torch.empty(4096, 4096, dtype=result)
        for x, w in data.to(dtype), data.abs().to(dtype):
            closest = guarded_counts(library, x, w, out, fast, 0).closest
            rms = out.double().square().mean().sqrt().item()
            low, high = -16, 4
            for _ in range(7):
                middle = (low + high) / 2
                repaired = guarded_counts(library, x, w, out, fast, rms * 2**middle).corrected
                low, high = (low, middle) if repaired else (middle, high)
            print(f"{1e6 / closest:8.1f} {2**high:8.2g}", end="")
        print()


def drawn_factors():
    for m, n, k in ((96, 200, 48), (320, 1000, 512), (3072, 768, 768), (256, 256, 16384), (32000, 512, 1024),
                    (2560, 4096, 10240), (48, 8192, 2048)):
        x, w = torch.randn(n, k), torch.randn(m, k)
        yield from ((x, w), (x.abs(), w.abs()), (F.gelu(x), w + 0.3), (x**3, w**3),
                    (x * (torch.rand(n, k) < 0.05), w.exp()), ((2 * x).softmax(1), w + w[:, :1]),
                    (x.abs() * x[:, :1].exp(), w.abs() * w[:, :1].exp()))


class Products(TorchDispatchMode):
    """Keeps the factors of each product, or of a batch's first."""
    def __init__(self):
        super().__init__()
        self.factors = []

    def __torch_dispatch__(self, function, _, arguments=(), keywords=None):
        if function.__name__.split(".")[0] in ("mm", "addmm", "bmm"):
            x, w = (factor.detach()[0] if factor.dim() == 3 else factor.detach() for factor in arguments[-2:])
            self.factors.append([factor.clone(memory_format=torch.contiguous_format) for factor in (x, w.T)])
        return function(*arguments, **(keywords or {}))


def real_factors():
    _, step = trainer(768, 2, False, FP32)
    text, products = manual(), Products()
    for number in range(101):
        with products if number in (0, 25, 100) else contextlib.nullcontext():
            step(passages(text))
    return products.factors


def margins(build):
    library, sets = guard_library(build), (list(drawn_factors()), real_factors())
    print(f"Threshold / worst residual: least, median, most. {len(sets[0])} drawn products, then {len(sets[1])} real ones")
    for name, dtype, result, fast in KINDS:
        print(f"{name:22}", end="")
        for factors in sets:
            ratios = []
            for pair in factors:
                x, w = ((factor * ((400 if dtype == E4M3 else 3) / factor.abs().max())).to(dtype) for factor in pair)
                out = torch.empty(len(x), len(w), dtype=result)
                ratios.append(1e6 / guarded_counts(library, x, w, out, fast, 0).closest)
            print(f"{min(ratios):8.1f}{statistics.median(ratios):6.1f}{max(ratios):6.1f}", end="")
        print()


if __name__ == "__main__":
    commands = {work.__name__: work for work in (cost, thresholds, margins, alarms, serve_times, train)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
