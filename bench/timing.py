"""How the benchmarks time a peer, and Terrace's command."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path


def median_ms(job: Callable[[], object], repeats: int = 5) -> float:
    """The first call is not counted, since it fills caches and imports modules."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def bench(terrace: str, source: Path, *flags: str | Path) -> dict[str, float]:
    """What `terrace bench` reports."""
    report = subprocess.run([terrace, "bench", source, "--json", *flags], check=True, capture_output=True)
    return dict(json.loads(report.stdout))


def summary(ratios: list[float]) -> str:
    return f"geomean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}, most {max(ratios):.1f}"
