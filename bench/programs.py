"""Writes tensor programs of many kinds, as StableHLO and as ONNX, with inputs and XLA's results.

    python bench/programs.py FOLDER [--seed N] [--scale X]

The folder has the layout that the suite's `browser.mjs` reads. Inputs and results are `float32`, so a program on other
types converts its own. A seed other than 0 moves each size by up to a fifth.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import onnx
from jax import lax

Size = Callable[[int], int]
Array = Any


class Program(NamedTuple):
    name: str
    function: Callable[..., Array]
    shapes: Mapping[str, tuple[int, ...]]
    # The body of an ONNX graph that sets `y`. It is empty if ONNX has no operators for the program.
    graph: str = ""
    # Whether the StableHLO leaves the first size of the first input open.
    is_dynamic: bool = False


def constant(name: str, value: float | list[int]) -> str:
    kind = "value_ints" if isinstance(value, list) else "value_float"
    return f"{name} = Constant<{kind}={value}>() "


def products(size: Size) -> Iterator[Program]:
    def product(name: str, left: tuple[int, ...], right: tuple[int, ...]) -> Program:
        return Program(name, jnp.matmul, {"a": left, "b": right}, "y = MatMul(a, b)")

    m, n, long = size(1024), size(1024), size(16384)
    yield product("matvec", (m, n), (n,))
    yield product("vecmat", (m,), (m, n))
    yield product("skinny_rows", (3, m), (m, n))
    yield product("skinny_columns", (m, n), (n, 3))
    yield product("long_sum", (24, long), (long, 24))
    yield product("batched_small", (m * 2, 12, 12), (m * 2, 12, 12))
    i, j, k = size(320), size(320), size(320)
    yield Program("product_nt", lambda a, b: a @ b.T, {"a": (i, k), "b": (j, k)}, "y = Gemm<transB=1>(a, b)")
    yield Program("product_tn", lambda a, b: a.T @ b, {"a": (k, i), "b": (k, j)}, "y = Gemm<transA=1>(a, b)")
    for name, dtype, code in [("product_f64", jnp.float64, 11), ("product_i32", jnp.int32, 6)]:
        yield Program(
            name,
            lambda a, b, dtype=dtype: ((a * 9).astype(dtype) @ (b * 9).astype(dtype)).astype(jnp.float32),
            {"a": (i, k), "b": (k, j)},
            constant("s", 9.0) + f"c = Mul(a, s) d = Mul(b, s) e = Cast<to={code}>(c) f = Cast<to={code}>(d)"
            " g = MatMul(e, f) y = Cast<to=1>(g)",
        )


def windows(size: Size) -> Iterator[Program]:
    side, channels = size(56), size(64)
    kinds = [
        ("depthwise", channels, channels, side, 3, 1, channels),
        ("strided", channels, channels, side, 3, 2, 1),
        ("stem", 3, 32, side * 2, 7, 2, 1),
        ("pointwise", channels, channels * 2, side, 1, 1, 1),
    ]
    for name, given, made, width, taps, stride, groups in kinds:
        steps, pads = (stride, stride), [(taps // 2, taps // 2)] * 2
        node = f"Conv<group={groups}, pads={[taps // 2] * 4}, strides={list(steps)}>"

        def convolve(layout: tuple[str, str, str], rest: Any = (steps, pads, groups)) -> Callable[..., Array]:
            return lambda x, w: lax.conv_general_dilated(x, w, *rest[:2], None, None, layout, rest[2])

        first = {"x": (1, given, width, width), "w": (made, given // groups, taps, taps)}
        yield Program(f"{name}_nchw", convolve(("NCHW", "OIHW", "NCHW")), first, f"y = {node}(x, w)")
        yield Program(
            f"{name}_nhwc",
            convolve(("NHWC", "HWIO", "NHWC")),
            {"x": (1, width, width, given), "w": (taps, taps, given // groups, made)},
            "t = Transpose<perm=[0,3,1,2]>(x) k = Transpose<perm=[3,2,0,1]>(w)"
            f" c = {node}(t, k) y = Transpose<perm=[0,2,3,1]>(c)",
        )
    yield Program(
        "max_pool",
        lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), "VALID"),
        {"x": (1, channels, side * 2, side * 2)},
        "y = MaxPool<kernel_shape=[3,3], strides=[2,2]>(x)",
    )


def movements(size: Size) -> Iterator[Program]:
    m, n, count = size(1024), size(1024), size(1 << 18)
    matrix = {"x": (m, n)}
    yield Program("transpose", jnp.transpose, matrix, "y = Transpose(x)")
    heads = {"x": (8, size(256), 8, size(64))}
    yield Program("swap_heads", lambda x: x.transpose(0, 2, 1, 3), heads, "y = Transpose<perm=[0,2,1,3]>(x)")
    yield Program("concatenate", lambda x: jnp.hstack([x, -x]), matrix, "n = Neg(x) y = Concat<axis=1>(x, n)")

    def places(at: Array, limit: int) -> Array:
        return (jnp.abs(at) * (limit - 1)).astype(jnp.int32)

    def onnx_places(limit: int) -> str:
        return constant("s", limit - 1.0) + "u = Abs(at) v = Mul(u, s) i = Cast<to=7>(v) "

    rows = {"x": (m * 4, 128), "at": (n * 4,)}
    yield Program("gather_rows", lambda x, at: x[places(at, m * 4)], rows, onnx_places(m * 4) + "y = Gather(x, i)")
    items = {"x": (count,), "at": (count,)}
    yield Program("gather_items", lambda x, at: x[places(at, count)], items, onnx_places(count) + "y = Gather(x, i)")
    yield Program(
        "scatter_items",
        lambda x, at: x.at[places(at, count)].add(at),
        items,
        onnx_places(count) + 'y = ScatterElements<reduction="add">(x, i, at)',
    )
    yield Program(
        "scatter_rows",
        lambda x, at, new: x.at[places(at, m * 4)].add(new),
        rows | {"new": (n * 4, 128)},
        onnx_places(m * 4) + constant("a", [1]) + 'j = Unsqueeze(i, a) y = ScatterND<reduction="add">(x, j, new)',
    )


def orders(size: Size) -> Iterator[Program]:
    m, n, count = size(256), size(1024), size(1 << 16)
    matrix = {"x": (m, n)}
    yield Program("sort", jnp.sort, {"x": (count,)}, constant("k", [count]) + "y, i = TopK<largest=0>(x, k)")
    yield Program("sort_rows", jnp.sort, matrix, constant("k", [n]) + "y, i = TopK<largest=0>(x, k)")
    yield Program("top_k", lambda x: lax.top_k(x, 8)[0], matrix, constant("k", [8]) + "y, i = TopK(x, k)")
    matrix = {"x": (m * 4, n)}
    yield Program(
        "argmax",
        lambda x: x.argmax(1).astype(jnp.float32),
        matrix,
        "i = ArgMax<axis=1, keepdims=0>(x) y = Cast<to=1>(i)",
    )
    yield Program("cumsum", lambda x: x.cumsum(1), matrix, "a = Constant<value_int=1>() y = CumSum(x, a)")
    yield Program("column_sums", lambda x: x.sum(0), matrix, constant("a", [0]) + "y = ReduceSum<keepdims=0>(x, a)")
    yield Program(
        "total",
        lambda x: (x * x).sum(keepdims=True),
        matrix,
        constant("a", [1]) + "s = ReduceSumSquare(x, a) y = ReduceSum(s)",
    )
    yield Program(
        "hash_i32",
        lambda x: (((x * 1000).astype(jnp.int32) + 1000) ** 2 % 251).astype(jnp.float32),
        matrix,
        constant("s", 1000.0)
        + "t = Mul(x, s) i = Cast<to=6>(t) j = Cast<to=6>(s) k = Add(i, j) l = Mul(k, k) "
        + constant("p", 251.0)
        + "q = Cast<to=6>(p) r = Mod(l, q) y = Cast<to=1>(r)",
    )
    yield Program(
        "exp_f64",
        lambda x: jnp.exp(x.astype(jnp.float64)).sum(1).astype(jnp.float32),
        matrix,
        constant("a", [1]) + "d = Cast<to=11>(x) e = Exp(d) s = ReduceSum<keepdims=0>(e, a) y = Cast<to=1>(s)",
    )


def networks(size: Size) -> Iterator[Program]:
    tokens, head, heads = size(128), size(64), 4
    width = head * heads

    def block(x: Array, qkv: Array, out: Array, up: Array, down: Array) -> Array:
        q, k, v = (jax.nn.standardize(x) @ qkv / 16).reshape(tokens, 3, heads, head).transpose(1, 2, 0, 3)
        mixed = jax.nn.softmax(q @ k.transpose(0, 2, 1) / 16) @ v
        x = x + mixed.transpose(1, 0, 2).reshape(tokens, width) @ out / 16
        return x + jax.nn.gelu(jax.nn.standardize(x) @ up / 16) @ down / 16

    def gradient(x: Array, *weights: Array) -> Array:
        slopes = jax.grad(lambda own: (block(x, *own) ** 2).mean())(weights)
        return jnp.concatenate([slope.ravel() for slope in slopes])

    shapes: dict[str, tuple[int, ...]] = {"x": (tokens, width), "qkv": (width, 3 * width), "out": (width, width)}
    shapes |= {"up": (width, 4 * width), "down": (4 * width, width)}
    yield Program(
        "transformer",
        block,
        shapes,
        constant("c", 16.0)
        + constant("w", [width])
        + constant("split", [tokens, 3, heads, head])
        + constant("join", [tokens, width])
        + constant("one", 1.0)
        + "gain = Expand(one, w)"
        " n = LayerNormalization(x, gain) p = Gemm<alpha=0.0625>(n, qkv) r = Reshape(p, split)"
        " t = Transpose<perm=[1,2,0,3]>(r) q, k, v = Split<num_outputs=3>(t) kt = Transpose<perm=[0,1,3,2]>(k)"
        " s = MatMul(q, kt) z = Div(s, c) a = Softmax(z) m = MatMul(a, v) mt = Transpose<perm=[0,2,1,3]>(m)"
        " j = Reshape(mt, join) h = Gemm<alpha=0.0625>(j, out, x) hn = LayerNormalization(h, gain)"
        ' u = Gemm<alpha=0.0625>(hn, up) g = Gelu<approximate="tanh">(u) y = Gemm<alpha=0.0625>(g, down, h)',
    )
    yield Program("transformer_grad", gradient, shapes)

    def recurrent(x: Array, w: Array, r: Array) -> Array:
        def step(h: Array, own: Array) -> tuple[Array, None]:
            return jnp.tanh(own @ w[0].T + h @ r[0].T / 32), None

        return lax.scan(step, jnp.zeros(x.shape[1:], x.dtype), x)[0][None]

    yield Program(
        "scan",
        recurrent,
        {"x": (tokens, 16, head), "w": (1, head, head), "r": (1, head, head)},
        constant("c", 32.0) + f"s = Div(r, c) all, y = RNN<hidden_size={head}>(x, w, s)",
    )
    rows = {"x": (tokens * 8, width)}
    yield Program("dynamic_softmax", jax.nn.softmax, rows, "y = Softmax(x)", is_dynamic=True)
    yield Program(
        "dynamic_dense",
        lambda x, w, b: jax.nn.relu(x @ w + b),
        rows | {"w": (width, width), "b": (width,)},
        "g = Gemm(x, w, b) y = Relu(g)",
        is_dynamic=True,
    )


def write(program: Program, folder: Path, generator: np.random.Generator) -> None:
    stem, function = folder / program.name, jax.jit(program.function)
    inputs = {name: generator.uniform(-1, 1, shape).astype(np.float32) for name, shape in program.shapes.items()}
    first, *others = inputs.values()
    result = np.asarray(function(first, *others))
    Path(f"{stem}.static.mlir").write_text(function.lower(first, *others).as_text())
    if program.is_dynamic:
        open_first = jax.ShapeDtypeStruct((*jax.export.symbolic_shape("n"), *first.shape[1:]), first.dtype)
        Path(f"{stem}.mlir").write_text(jax.export.export(function)(open_first, *others).mlir_module())
    else:
        Path(f"{stem}.mlir").write_text(Path(f"{stem}.static.mlir").read_text())
    np.savez(f"{stem}.in.npz", *inputs.values())
    np.savez(f"{stem}.out.npz", result_0=result)
    for name, array in (inputs | {"expected": result}).items():
        array.tofile(f"{stem}.{name}.f32")
    if program.graph:
        declared = ", ".join(f"float{list(array.shape)} {name}" for name, array in inputs.items())
        header = f'<ir_version: 9, opset_import: ["" : 20]> program ({declared}) => (float{list(result.shape)} y)'
        onnx.save(onnx.parser.parse_model(f"{header} {{ {program.graph} }}"), f"{stem}.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    chance = random.Random(options.seed)

    def size(usual: int) -> int:
        return max(2, round(usual * options.scale * (chance.uniform(0.8, 1.2) if options.seed else 1)))

    programs = [own for kind in (products, windows, movements, orders, networks) for own in kind(size)]
    options.folder.mkdir(parents=True, exist_ok=True)
    for program in programs:
        write(program, options.folder, np.random.default_rng(options.seed))
    (options.folder / "shapes.json").write_text(json.dumps({own.name: own.shapes for own in programs}))


if __name__ == "__main__":
    main()
