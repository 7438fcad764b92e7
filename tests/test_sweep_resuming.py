"""Results files, and clusters of worker processes on loopback."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import time

import pytest
from distributed import Client, LocalCluster

import einloom
from conftest import PROGRAM

VARY = {"rows.size": "4..32:4", "scratchpad.capacity": "32KiB..256KiB:x2", "DRAM.bandwidth": "4,8"}
VARY |= {"scratchpad.stages": "none", "accumulators.stages": "none"}
OPTIONS = {"arch": "gemmini", "vary": VARY, "max_area": 5}
ARGUMENTS = ["sweep", "alexnet", "--arch", "gemmini", "--max-area", "5"]
ARGUMENTS += [f"--vary={name}={values}" for name, values in VARY.items()]
POINTS = 64


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """A local run's result, and its results file."""
    path = tmp_path_factory.mktemp("sweep") / "whole.jsonl"
    swept = einloom.sweep("alexnet", results=path, threads=2, **OPTIONS)
    assert {point.feasible for point in swept.points} == {True, False}
    return swept, path.read_bytes()


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as started:
        yield started


def stopped_midway(program, how, *arguments):
    """Sends a signal once the results file has some rows. Returns the process and their number."""
    path = program.folder / "r.jsonl"
    command = [PROGRAM, *ARGUMENTS, "--results", path, "--json", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while process.poll() is None and (not path.exists() or path.read_bytes().count(b"\n") < 3):
        time.sleep(0.001)
    process.send_signal(how)
    output = process.communicate()[0]
    return process.returncode, output, path.read_bytes().count(b"\n") - 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_sweep_resumes(program, undisturbed, how):
    status, output, done = stopped_midway(program, how, "--threads", "1")
    assert 0 < done < POINTS
    if how == signal.SIGINT:
        assert (status, len(json.loads(output)["points"])) == (130, done)
    resumed = program.run(*ARGUMENTS, "--results", "r.jsonl", "--csv")
    assert f"has {done} of the {POINTS} points" in resumed.stderr
    assert resumed.stdout == undisturbed[0].to_csv()
    assert (program.folder / "r.jsonl").read_bytes() == undisturbed[1]


def test_a_file_cut_anywhere_resumes_and_its_rows_are_not_redone(tmp_path):
    options = {"dataflow": "row-stationary", "vary": {"pes": [2, 256], "L1.capacity": [8, None]}}
    path = tmp_path / "r.jsonl"
    swept = einloom.sweep("alexnet", results=path, **options)
    whole = path.read_bytes()
    for cut in [0, 5, *range(whole.index(b"\n"), len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:cut])
        assert einloom.sweep("alexnet", results=path, **options) == swept
        assert path.read_bytes() == whole
    path.write_bytes(whole.replace(b'"cycles":%d' % swept.points[3].cycles, b'"cycles":7'))
    assert einloom.sweep("alexnet", results=path, **options).points[3].cycles == 7


def test_other_inputs_and_other_files_are_refused(program, root):
    text = (root / "examples/matmul.yaml").read_text()
    arguments = ["sweep", program.write("d.yaml", text), "--vary", "clock=1,2", "--results", "r"]
    program.run(*arguments)
    path = program.folder / "r"
    whole = path.read_bytes()

    def refused(content, *more):
        path.write_bytes(content)
        message = program.run(*arguments, *more, status=2).stderr
        assert path.read_bytes() == content
        return message

    assert "--vary differs" in refused(whole, "--vary", "leakage=1")
    assert "--objective differs" in refused(whole, "--objective", "energy")
    assert "--max-area differs" in refused(whole, "--max-area", "9")
    assert "not a sweep's results" in refused(b"my notes\n")
    assert "r:2:1: this is not the row of point 0" in refused(whole.replace(b'"point":0', b'"p":0'))
    assert "version 1, not 2" in refused(whole.replace(b'"version":1', b'"version":2'))
    assert "release" in refused(whole.replace(einloom.__version__.encode(), b"0.0.1"))
    assert "would replace" in refused(whole, "--report", "r")
    with open(path) as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        assert "another sweep" in refused(whole)
    program.write("d.yaml", text + "objective: cycles\n")
    assert "the content of d.yaml differs" in refused(whole)


def test_stored_results_open(program, undisturbed):
    swept, content = undisturbed
    assert program.run("sweep", program.write("r", content), "--csv").stdout == swept.to_csv()
    program.write("r", b"".join(content.splitlines(keepends=True)[:11]))
    part = einloom.sweep(program.folder / "r")
    assert (len(part.points), part.complete) == (10, False)
    assert "can only be shown" in program.run("sweep", "r", "--max-area", 1, status=2).stderr


def test_the_first_version_of_the_format_opens(root):
    swept = einloom.sweep(root / "tests/cases/sweep-v1.jsonl")
    assert [list(point.parameters.values()) for point in swept.points] == [
        [size, capacity] for size in (4, 16) for capacity in (1024, 1 << 20)
    ]
    assert [point.pareto for point in swept.points] == [True, False, True, False]
    assert swept.points[1].error.startswith("the area")


def test_ctrl_c_in_python_gives_the_rows_so_far(undisturbed):
    def interrupt(done, _):
        if done > 0:
            raise KeyboardInterrupt

    part = einloom.sweep("alexnet", progress=interrupt, threads=1, **OPTIONS)
    assert not part.complete
    assert [x.energy for x in part.points] == [x.energy for x in undisturbed[0].points][
        : len(part.points)
    ]


@pytest.mark.unsanitized
def test_the_program_runs_on_a_cluster_and_resumes(program, cluster, undisturbed):
    remote = "--scheduler", cluster.scheduler_address
    assert program.run(*ARGUMENTS, *remote, "--csv").stdout == undisturbed[0].to_csv()
    assert stopped_midway(program, signal.SIGKILL, *remote)[2] < POINTS
    program.run(*ARGUMENTS, *remote, "--results", "r.jsonl")
    assert (program.folder / "r.jsonl").read_bytes() == undisturbed[1]


@pytest.mark.unsanitized
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(tmp_path, cluster, undisturbed):
    # The workers' folder has no such file, so its text must travel with the tasks.
    machine = tmp_path / "gemmini.yaml"
    machine.write_text(einloom.show("gemmini"))
    with Client(cluster) as client:
        workers = client.run(os.getpid)
        killed_at = []

        def kill_one(done, _):
            if not killed_at and done > 0:
                busiest = max(workers, key=lambda address: len(client.processing()[address]))
                os.kill(workers[busiest], signal.SIGKILL)
                machine.unlink()
                killed_at.append(done)

        options = {**OPTIONS, "arch": machine}
        swept = einloom.sweep("alexnet", client=client, progress=kill_one, **options)
    assert killed_at[0] < POINTS / 2
    assert swept == undisturbed[0]


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr("einloom.clusters._CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(einloom.InputError, match="cannot reach"):
            einloom.sweep("alexnet", scheduler=address, **OPTIONS)


@pytest.mark.unsanitized
def test_rows_may_take_longer_to_fetch_than_the_wait_for_them(cluster, undisturbed, monkeypatch):
    monkeypatch.setattr("einloom.clusters._WATCH_SECONDS", 0.002)
    with Client(cluster) as client:
        swept = einloom.sweep("alexnet", client=client, **OPTIONS)
    assert swept.to_csv() == undisturbed[0].to_csv()
