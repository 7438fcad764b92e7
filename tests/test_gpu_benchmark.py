"""The benchmark for a GPU, run on host threads and built with nvcc."""

import shutil
import subprocess
import sys

import pytest

from conftest import ROOT
from host_runs import HOST_CUDA, compile_host

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("benchmark")
    options = ["--generate-only", "--folder", path, "--candidates", "1", "--shape", "20", "12", "9"]
    subprocess.run([sys.executable, ROOT / "benchmarks/gpu_matmul.py", *options], check=True)
    return path


def test_it_checks_and_times_each_kernel_and_tells_a_wrong_one(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    spoilt = copy / "20x12x9_2_hoisted.cu"
    spoilt.write_text(spoilt.read_text().replace("kK = 9", "kK = 8"))
    sources = [copy / "kernels.cu", copy / "measure.cu", HOST_CUDA / "runtime.cpp"]
    compile_host("-x", "c++", *sources, "-o", copy / "measure")
    done = subprocess.run([copy / "measure"], capture_output=True, text=True)
    rows = {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines()[4:]}
    steps = sorted(path.stem for path in ROOT.glob("examples/gpu/[0-9]-*.yaml"))
    assert list(rows) == ["cuBLAS", *steps, "search-1"]
    assert [name for name, row in rows.items() if "WRONG" in row] == ["2-hoisted"]
    assert rows["cuBLAS"][3] == "100.0%" and done.returncode == 1


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is absent")
def test_it_builds_from_its_folder_alone(folder):
    hidden = ["env", "CUDA_VISIBLE_DEVICES="]
    done = subprocess.run(
        [*hidden, folder / "run.sh", "-arch=sm_90"], capture_output=True, text=True
    )
    assert (folder / "measure").exists(), done.stderr
    assert done.returncode == 2 and "CUDA: " in done.stderr
