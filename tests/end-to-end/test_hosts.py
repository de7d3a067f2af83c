"""Every distributed command on three hosts that reach each other over TCP alone."""

import json
import os
import shutil
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from hosts import Network, network
from namespaces import eventually
from tiers import in_full, needs_namespaces
from workloads import RESUMABLE, WORKLOADS, Workload, each

pytestmark = needs_namespaces

SLOTS = {"ash": 2, "birch": 1, "cedar": 1}
# Less patient than jobs/mpirun, for all but one case.
KEEPALIVE = {
    f"{launcher}_MCA_oob_tcp_keepalive_{name}": value
    for launcher in ("OMPI", "PRTE")
    for name, value in {"time": "2", "intvl": "1", "probes": "3"}.items()
}


@pytest.fixture
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Network]:
    with network(tmp_path_factory.mktemp("network")) as running:
        yield running


def test_each_host_deals_out_its_own_devices(site: Network) -> None:
    slots = {"ash": 1, "birch": 3, "cedar": 2}
    bindings = json.loads(site.run(slots, "devices", "--device", "cpu", "--json"))["bindings"]
    first = bindings[0]["index"]
    found = [(binding["host"], binding["index"] - first) for binding in bindings]
    assert found == [("ash", 0), ("birch", 0), ("birch", 1), ("birch", 0), ("cedar", 0), ("cedar", 1)]
    # A host's CPU devices share its memory.
    assert [binding["sharers"] for binding in bindings] == [1, 3, 3, 3, 2, 2]


@each(WORKLOADS, "track")
def test_three_hosts_give_the_bits_of_one(workload: Workload, site: Network, tmp_path: Path) -> None:
    job, output = workload.make(tmp_path, 1), tmp_path / f"run{workload.suffix}"
    assert json.loads(site.run(SLOTS, *job.words, "-o", output, "--json"))["ranks"] == 4
    workload.assert_same(output, workload.run(job, tmp_path / "one", ranks=4), same_ranks=True)


def crash(site: Network, name: str) -> None:
    """Its processes die, and its kernel closes their connections."""
    site.hosts[name].switch_off()


def power_cut(site: Network, name: str) -> None:
    site.unplug(name)
    site.hosts[name].switch_off()


def partition(site: Network, name: str) -> None:
    """Its ranks live on, with the output's lock, until they learn that they are alone."""
    site.unplug(name)


@each(RESUMABLE, "track")
@pytest.mark.parametrize(
    ("loss", "lost"), [(power_cut, "birch"), in_full(crash, "cedar"), in_full(partition, "ash")]
)
def test_a_lost_host_ends_the_job_and_the_others_finish_it(
    workload: Workload, loss: Callable[[Network, str], None], lost: str, site: Network, tmp_path: Path
) -> None:
    job, output = workload.make(tmp_path, 1), tmp_path / f"run{workload.suffix}"
    words = [*job.words, "-o", output, "--json"]
    if (workload.name, loss) != ("localize", power_cut):
        site.login.environment |= KEEPALIVE
    launcher = site.start(SLOTS, *words, "--checkpoint-every", "0.01s")
    ranks = eventually(site.hosts[lost].ranks)
    eventually(lambda: list(tmp_path.glob("*.partial/state-*.h5")))
    # Held still, so that the job cannot finish while the host is being taken away.
    os.kill(ranks[0], signal.SIGSTOP)
    loss(site, lost)
    launcher.communicate(timeout=90)
    assert not output.exists()
    # Open MPI 5's mpirun exits with 0 when it loses a host, whatever it was running.
    assert launcher.returncode != 0 or shutil.which("prted")
    eventually(lambda: not any(host.ranks() for host in site.hosts.values()), 60)

    remaining = {name: count for name, count in SLOTS.items() if name != lost}
    assert json.loads(site.run(remaining, *words))["resumed_from"] > 0
    assert not list(tmp_path.glob("*.partial"))
    workload.assert_same(output, workload.run(job, tmp_path / "whole"))
