import subprocess
import sys

from project import REPOSITORY


def test_the_benchmark_still_builds_a_kernel_as_the_product_does():
    command = [sys.executable, REPOSITORY / "benchmarks/kernel.py", "--rounds", "1", "--elements", "1000"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "edited kernel to verdict" in done.stdout
