"""Times Loopy and TVM scripts on Terrace and on the real systems: compiling a corpus, and running large kernels.

    python bench/scripts.py CORPUS TERRACE COMPILE_TIMES

The last is the built example `compile_times`. The scripts are executed as Python, so they must be trusted.
"""

import __future__

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import types
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import loopy
import numpy as np
import pyopencl
import pyopencl.array
import tvm
from timing import bench, median_ms, summary

KERNELS = Path(__file__).parent / "kernels"
# Each kernel reads `a` and `b`, and writes `c`. All three have this shape.
SHAPES = {
    "axpy.loopy.py": (2_000_000,),
    "stencil.loopy.py": (1500, 1500),
    "product.loopy.py": (400, 400),
    "prefetch.loopy.py": (400, 400),
    "product.tir.py": (384, 384),
    "scheduled.tir.py": (384, 384),
}


def loopy_code(script: Path) -> str:
    unit, inputs = runpy.run_path(str(script))["knl"], np.load(inputs_of(script))
    kernel = unit.default_entrypoint
    given = {own.name: inputs[own.name].dtype for own in kernel.args if own.dtype is None and own.name in inputs}
    return str(loopy.generate_code_v2(unit.with_kernel(loopy.add_dtypes(kernel, given))).device_code())


def tvm_code(script: Path) -> Any:
    # TVM prints its imports as comments, and finds a function's source through its module.
    names = vars(sys.modules.setdefault(str(script), types.ModuleType(str(script))))
    names.update(__file__=str(script), T=tvm.script.tirx, I=tvm.script.ir, TypeVar=TypeVar)
    exec(compile(script.read_text(), script, "exec", __future__.annotations.compiler_flag), names)
    programs = [own for own in names.values() if isinstance(own, tvm.IRModule | tvm.tirx.PrimFunc)]
    return tvm.compile(programs[-1], target={"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()}).jit()


def inputs_of(script: Path) -> Path:
    return script.with_name(script.name.split(".")[0] + ".in.npz")


def compiling(title: str, scripts: list[Path], peer: Callable[[Path], object], terrace: str, example: str) -> None:
    peers, rows = [], []
    for script in scripts:
        peers.append(median_ms(partial(peer, script), 3))
        warm = subprocess.check_output([example, script], text=True).split()[-3:]
        rows.append([*map(float, warm), bench(terrace, script, "--inputs", inputs_of(script))["compile_ms"]])
    print(f"\nFrom {len(scripts)} scripts to {title}: median {statistics.median(peers):.1f} ms")
    goals = ["a WebAssembly module", "the JIT's code", "an instance on wasmtime", "that, in a new process"]
    for goal, times in zip(goals, zip(*rows, strict=True), strict=True):
        ratios = [theirs / ours for theirs, ours in zip(peers, times, strict=True)]
        print(f"  to {goal:24} median {statistics.median(times):.2f} ms; times as fast: {summary(ratios)}")


def peer_run(script: Path, arrays: dict[str, Any]) -> tuple[float, Any]:
    """The milliseconds of a call with the arrays already in place, and its result."""
    if script.name.endswith(".tir.py"):
        function, tensors = tvm_code(script)["main"], [tvm.runtime.tensor(own) for own in arrays.values()]
        return median_ms(lambda: function(*tensors)), tensors[-1].numpy()
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    executor = runpy.run_path(str(script))["knl"].executor(queue.context)
    placed = {name: pyopencl.array.to_device(queue, own) for name, own in arrays.items()}
    return median_ms(lambda: executor(queue, **placed)[0].wait()), placed["c"].get()


def running(terrace: str, folder: Path) -> None:
    print(f"\n{'One thread, ms':20}    peer    wasm  native")
    for name, shape in SHAPES.items():
        a, b = np.random.default_rng(0).uniform(0, 1, (2, *shape)).astype(np.float32)
        arrays = {"a": a, "b": b, "c": np.zeros_like(a)}
        peer, expected = peer_run(KERNELS / name, arrays)
        np.savez(folder / "in.npz", allow_pickle=False, **arrays)
        times = [peer]
        for engine in ["wasm", "native"]:
            flags: list[str | Path] = ["--engine", engine, "--threads", "1", "--inputs", folder / "in.npz"]
            subprocess.run([terrace, "run", KERNELS / name, "--outputs", folder / "out.npz", *flags], check=True)
            np.testing.assert_allclose(np.load(folder / "out.npz")["c"], expected, 1e-4)
            times.append(bench(terrace, KERNELS / name, *flags)["median_ms"])
        print(f"{name:20}", *(f"{own:7.2f}" for own in times))


def main() -> None:
    corpus, (terrace, example) = Path(sys.argv[1]), sys.argv[2:]
    os.environ.update(
        POCL_CPU_MAX_CU_COUNT="1", TVM_NUM_THREADS="1", OCL_ICD_VENDORS=f"{sys.prefix}/etc/OpenCL/vendors"
    )
    warnings.simplefilter("ignore")
    with loopy.CacheMode(False):
        scripts = sorted(own for own in corpus.glob("loopy/*.loopy.py") if inputs_of(own).exists())
        compiling("Loopy's OpenCL C", scripts, loopy_code, terrace, example)
    cases = json.loads((corpus / "tir/manifest.json").read_text())
    names = [name for name, case in cases.items() if (case["dialect"], case["target"]) == ("tvm", "llvm")]
    scripts = [corpus / f"tir/{name}.tir.py" for name in names]
    compiling("TVM's machine code", scripts, tvm_code, terrace, example)
    with tempfile.TemporaryDirectory() as folder:
        running(terrace, Path(folder))


if __name__ == "__main__":
    main()
