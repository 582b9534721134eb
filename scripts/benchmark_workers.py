"""The speed-up of two one-thread workers over one, with --workers and on a Dask cluster on loopback.

    python scripts/benchmark_workers.py TEXTS.jsonl [--copies 10] [--runs 3]

Each time is the whole `zhrel extract` process, the best of the runs. The cluster is already up, with its models
loaded; --workers pays for starting its processes. Every run's output must be the same.
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--copies", type=int, default=10, help="how many times over the file is read")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    from distributed import LocalCluster

    outputs = set()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch) / "corpus.jsonl"
        corpus.write_bytes((arguments.texts.read_bytes().rstrip() + b"\n") * arguments.copies)

        def run(path: Path, *options: str) -> bytes:
            command = [sys.executable, "-m", "zhrel", "extract", str(path), "--format", "jsonl", "--quiet", *options]
            return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout

        def timed(name: str, *options: str) -> float:
            times = []
            for _ in range(arguments.runs):
                start = time.perf_counter()
                outputs.add(hash(run(corpus, *options)))
                times.append(time.perf_counter() - start)
            print(f"{name:<20}{min(times):7.1f} s", flush=True)
            return min(times)

        def on_cluster(workers: int) -> float:
            with LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                silence_logs=logging.CRITICAL,
            ) as cluster:
                run(arguments.texts, "--scheduler", cluster.scheduler_address)
                return timed(f"Dask, {workers} worker(s)", "--scheduler", cluster.scheduler_address)

        local = timed("one process") / timed("--workers 2", "--workers", "2")
        cluster = on_cluster(1) / on_cluster(2)
    if len(outputs) != 1:
        sys.exit("the outputs differ")
    print(f"speed-up on {os.cpu_count()} cores: {local:.2f} with --workers, {cluster:.2f} with Dask; same output")


if __name__ == "__main__":
    main()
