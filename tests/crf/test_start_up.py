import subprocess
import sys

from hintner.crf.kernels.compiling import kernel


def test_importing_the_crf_does_not_import_numba():
    check = "import sys, hintner.crf; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_kernel_runs_when_there_is_nowhere_to_cache_it():
    # With no source file, numba finds no cache folder, just as when none can be written.
    assert kernel(eval("lambda number: number + 1"))(1) == 2
