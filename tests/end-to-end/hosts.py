"""Hosts on a private network, and a login node that runs mpirun and no rank."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import PROGRAM, ROOT
from namespaces import KINDS, Machine, process_status

NAMES = ["login", "ash", "birch", "cedar"]
ADDRESSES = {name: f"10.77.0.{number}" for number, name in enumerate(NAMES, 1)}
# In place of ssh. The launcher puts options of its own before the host's name.
REMOTE_SHELL = f"""#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
machine=$(cat "$0.$1")
shift
exec nsenter --target="$machine" {" ".join(KINDS)} sh -c "$*"
"""


class Network:
    def __init__(self, login: Machine, hosts: dict[str, Machine]) -> None:
        self.login, self.hosts = login, hosts

    def launch(self, slots: dict[str, int], *words: object) -> list[object]:
        hosts = ",".join(f"{name}:{count}" for name, count in slots.items())
        # The hosts have the same cores, so each would bind its first rank to the same one.
        return [
            ROOT / "jobs/mpirun",
            "--host",
            hosts,
            "--bind-to",
            "none",
            "-n",
            sum(slots.values()),
            PROGRAM,
            *words,
        ]

    def run(self, slots: dict[str, int], *words: object) -> str:
        return self.login.run(*self.launch(slots, *words))

    def start(self, slots: dict[str, int], *words: object) -> "subprocess.Popen[str]":
        return self.login.start(*self.launch(slots, *words))

    def unplug(self, name: str) -> None:
        self.login.run("ip", "link", "set", name, "nomaster")


def plug_in(login: Machine, host: Machine, remote_shell: Path) -> None:
    pid_on_login = process_status(host.pid)["NSpid"].split()[1]
    Path(f"{remote_shell}.{host.name}").write_text(pid_on_login)
    login.run("ip", "link", "add", "name", host.name, "type", "veth", "peer", "eth0", "netns", pid_on_login)
    login.run("ip", "link", "set", host.name, "master", "eth0", "up")


@contextmanager
def network(folder: Path) -> Iterator[Network]:
    hosts_file, remote_shell = folder / "hosts", folder / "remote-shell"
    hosts_file.write_text("127.0.0.1 localhost\n" + "".join(f"{a} {name}\n" for name, a in ADDRESSES.items()))
    remote_shell.write_text(REMOTE_SHELL)
    remote_shell.chmod(0o755)
    login = Machine("login", hosts_file)
    hosts: dict[str, Machine] = {}
    try:
        # A bridge with no address of its own borrows a host's, and changes it when that host goes.
        login.run("ip", "link", "add", "eth0", "address", "02:00:00:00:00:01", "type", "bridge")
        for name in NAMES[1:]:
            hosts[name] = Machine(name, hosts_file, inside=login)
            plug_in(login, hosts[name], remote_shell)
        for machine in login, *hosts.values():
            machine.run("ip", "address", "add", f"{ADDRESSES[machine.name]}/24", "dev", "eth0")
            machine.run("ip", "link", "set", "eth0", "up")
        # The first spelling is Open MPI 4's, and the second that of 5.
        for launcher in "OMPI_MCA_plm_rsh", "PRTE_MCA_plm_ssh":
            login.environment |= {f"{launcher}_agent": str(remote_shell), f"{launcher}_no_tree_spawn": "1"}
        login.environment |= {"POCL_DEVICES": "pthread pthread", "POCL_MAX_PTHREAD_COUNT": "1"}
        yield Network(login, hosts)
    finally:
        for machine in *hosts.values(), login:
            machine.switch_off()
