"""Finding out how much memory there is, and refusing what needs more."""

import sys

import numpy as np
import pytest

import dendria as dn
from dendria._runtime import memory as _memory
from dendria.compat.scipy import cdist, pdist

V1_MOUNT = "40 36 0:36 {} /sys/fs/cgroup/memory rw,relatime - cgroup cgroup rw,memory\n"
V2_MOUNT = "29 23 0:26 {} /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"


def v1(folder, cap, used, cache=0):
    folder = f"sys/fs/cgroup/memory/{folder}/memory"
    figures = f"inactive_file 1\ntotal_inactive_file {cache}\ntotal_active_file {cache}\n"
    return {f"{folder}.limit_in_bytes": cap, f"{folder}.usage_in_bytes": used} | {
        f"{folder}.stat": figures
    }


def v2(folder, cap, used, cache=0):
    folder = f"sys/fs/cgroup/{folder}/memory"
    figures = f"shmem 50\nfile {2 * cache + 50}\ninactive_file {cache}\nactive_file {cache}\n"
    return {f"{folder}.max": cap, f"{folder}.current": used, f"{folder}.stat": figures}


SYSTEMS = {
    "v2 container": ("0::/", V2_MOUNT.format("/"), v2(".", 1000, 300), 700),
    "v2 cache": ("0::/", V2_MOUNT.format("/"), v2(".", 1000, 900, cache=400), 900),
    "v2 no cap": ("0::/a", V2_MOUNT.format("/"), v2("a", "max", 300), None),
    "v2 nested": (
        "0::/pod/job/step",
        V2_MOUNT.format("/"),
        v2("pod", 2000, 1800) | v2("pod/job", "max", 9) | v2("pod/job/step", 999, 9),
        200,
    ),
    "v2 sibling": ("0::/a", V2_MOUNT.format("/"), v2("a", 900, 0) | v2("b", 10, 0), 900),
    "v1 host": (
        "5:cpu:/x\n4:memory:/slurm/job\n0::/",
        V1_MOUNT.format("/"),
        v1(".", 2**63 - 4096, 5000) | v1("slurm/job", 1000, 500, cache=100),
        700,
    ),
    "v1 cap on a hidden parent": (
        "4:memory:/docker/f00",
        V1_MOUNT.format("/docker/f00"),
        v1(".", 2**63 - 4096, 100)
        | {"sys/fs/cgroup/memory/memory.stat": "hierarchical_memory_limit 900"},
        800,
    ),
    "v1 container": (
        "4:memory:/docker/f00/inner",
        V1_MOUNT.format("/docker/f00"),
        v1(".", 1000, 100) | v1("inner", 600, 100),
        500,
    ),
}


@pytest.mark.parametrize(("groups", "mounts", "files", "room"), SYSTEMS.values(), ids=SYSTEMS)
def test_the_room_in_control_groups(tmp_path, groups, mounts, files, room):
    mounts = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts
    for name, text in {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}".rstrip() + "\n", "utf-8")
    assert min(_memory.room_in_groups(tmp_path), default=None) == room


def test_a_system_without_control_groups(tmp_path):
    assert not list(_memory.room_in_groups(tmp_path))


@pytest.mark.parametrize(("room", "granted"), [(1000, 500), (-5, 0)])
def test_the_tightest_cap_decides(monkeypatch, room, granted):
    monkeypatch.setattr(_memory, "room_in_groups", lambda _: [10**15, room])
    assert _memory.available_memory() == granted


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce them")
def test_ulimits_are_respected(run_python):
    program = """
        import resource, psutil, numpy as np, dendria as dn

        dn.distances(np.arange(3000))
        for kind, held in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
            before = resource.getrlimit(kind)
            cap = getattr(psutil.Process().memory_info(), held) + 500_000_000
            resource.setrlimit(kind, (cap, before[1]))
            try:
                dn.distances(np.arange(12_000))
            except dn.ResourceError as error:
                print(error)
            print(dn.distances(np.arange(3000)).condensed.max())
            resource.setrlimit(kind, before)
    """
    printed = run_python(program, OMP_NUM_THREADS=1)
    assert all("would take 576.0 MB" in line for line in printed[::2])
    assert printed[1::2] == ["2999.0", "2999.0"]


ROWS = np.random.default_rng(0).random((300, 2))
WIDE = np.ones((3, 20_000), np.uint8)
LARGE_ALLOCATIONS = {
    "distances": lambda *_: dn.distances(ROWS),
    "similarities": lambda *_: dn.similarities(ROWS, metric="cosine"),
    "cross_distances": lambda *_: dn.cross_distances(ROWS, ROWS),
    "encoding": lambda *_: dn.agnes(WIDE),
    "analyze": lambda *_: dn.analyze(WIDE.astype(float)),
    "square": lambda _, stored: stored.square(),
    "to_frame": lambda _, stored: stored.to_frame(),
    "from_condensed": lambda _, stored: dn.Distances.from_condensed(stored.condensed),
    "from_square": lambda *_: dn.Distances.from_square(1 - np.eye(300)),
    "cophenetic": lambda tree, _: tree.cophenetic(),
    "order_leaves": lambda tree, _: dn.order_leaves(tree, ROWS),
    "mds": lambda *_: dn.project(ROWS, method="mds"),
    "pca": lambda *_: dn.project(np.tri(60, 70)),
    "mahalanobis": lambda *_: dn.distances(np.tri(60, 50), metric="mahalanobis"),
    "covariance": lambda *_: dn.distances(np.tri(3, 50), metric=dn.Mahalanobis(np.eye(50))),
    "cdist": lambda *_: cdist(ROWS, ROWS),
    "pdist": lambda *_: pdist(ROWS),
}


@pytest.mark.parametrize("job", LARGE_ALLOCATIONS.values(), ids=LARGE_ALLOCATIONS)
def test_a_refusal_gives_the_size_and_a_way_out(memory_left, job):
    made_before = dn.agnes(ROWS), dn.distances(ROWS)
    memory_left(100_000)
    with pytest.raises(dn.ResourceError, match=r"take [\d.]+ [kM]B, but only 100\.0 kB .*\. \S"):
        job(*made_before)


@pytest.mark.parametrize(
    "name",
    ["distances", "similarities", "cross_distances", "square", "cophenetic", "cdist", "pdist"],
)
def test_a_result_counts_against_the_users_limit(name):
    made_before = dn.agnes(ROWS), dn.distances(ROWS)
    with dn.resources(memory=100_000), pytest.raises(dn.ResourceError, match=r"only 100\.0 kB"):
        LARGE_ALLOCATIONS[name](*made_before)


MANY = np.random.default_rng(1).random((1100, 3))
SCATTERED_GAPS = np.where(np.arange(300)[:, None] % 4 == np.arange(4), np.nan, np.tile(ROWS, 2))
SCATTERED_GAPS[0, :2] = np.nan  # now two rows might share no column, so every pair is checked
WORKING_BLOCKS = {
    "analyze": lambda: dn.analyze(ROWS).clusters.labels,
    "max_height": lambda: dn.agnes(MANY, metric="manhattan", max_height=0.05).linkage_matrix,
    "missing cells": lambda: dn.agnes(SCATTERED_GAPS, missing="pairwise").linkage_matrix,
    "mds": lambda: dn.project(ROWS, method="mds").points,
}


@pytest.mark.parametrize("job", WORKING_BLOCKS.values(), ids=WORKING_BLOCKS)
def test_a_working_block_does_not(job):
    expected = job()
    with dn.resources(memory=100_000):
        np.testing.assert_array_equal(job(), expected)


def test_a_limit_in_other_units_is_put_right():
    with pytest.raises(dn.InputError, match="It counts bytes"), dn.resources(memory="2GB"):
        dn.agnes(ROWS)


def test_a_file_is_written_under_a_limit_below_one_row(tmp_path):
    with dn.resources(memory=1):
        written = dn.distances([0, 2, 7], out=tmp_path / "d.npy")
    assert written.condensed.tolist() == [2, 7, 5]


def test_a_saved_file_is_not_called_damaged_for_being_large(tmp_path, memory_left):
    dn.agnes(ROWS).save(tmp_path / "tree")
    memory_left(5000)
    with pytest.raises(dn.ResourceError, match="Loading"):
        dn.load(tmp_path / "tree")


@pytest.mark.parametrize("job", [dn.distances, dn.similarities])
def test_too_many_pairs_are_refused_before_any_cell_is_read(job):
    with pytest.raises(dn.ResourceError, match="TB"):
        job(np.broadcast_to(np.nan, (10**7, 1)), metric="cosine")
