"""Checks and times tensor programs through the command line, which calls the library as any Rust program would.

    python bench/engines.py FOLDER TERRACE [--threads N] [--only REGEX]

The folder comes from `programs.py`. Times are median milliseconds.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import numpy as np
from timing import bench

ENGINES = ["wasm", "native"]


def check(terrace: str, source: Path, flags: list[str | Path]) -> None:
    output = source.with_suffix(".got.npz")
    subprocess.run([terrace, "run", source, "--outputs", output, *flags], check=True, capture_output=True)
    got, expected = (np.load(file)["result_0"] for file in (output, source.with_suffix(".out.npz")))
    np.testing.assert_allclose(got, expected, 0, 1e-4 * np.abs(expected).max(), err_msg=source.stem)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("terrace")
    parser.add_argument("--threads", default="1")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    print(f"{options.threads} thread(s)".ljust(18), *(f"{engine + ': compile':>16}     run" for engine in ENGINES))
    for name in filter(re.compile(options.only).search, json.loads((options.folder / "shapes.json").read_text())):
        source, cells = options.folder / f"{name}.mlir", []
        for engine in ENGINES:
            flags = ["--engine", engine, "--threads", options.threads, "--inputs", source.with_suffix(".in.npz")]
            check(options.terrace, source, flags)
            report = bench(options.terrace, source, *flags)
            cells.append(f"{report['compile_ms']:16.1f} {report['median_ms']:7.3f}")
        print(f"{name:18}", *cells, flush=True)


if __name__ == "__main__":
    main()
