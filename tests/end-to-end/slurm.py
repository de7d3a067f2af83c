"""A SLURM cluster of one node, with stand-in GPUs, on a machine that has only a loopback interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import PROGRAM
from namespaces import Machine, eventually

GPUS = 4
CONFIGURATION = f"""
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
MailProg=/bin/true
AuthType=auth/munge
AuthInfo=socket=/run/munge.socket,cred_expire=10
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
NodeName=node NodeAddr=127.0.0.1 CPUs=64 RealMemory=1000000 Gres=gpu:{GPUS} State=UNKNOWN
PartitionName=all Nodes=node Default=YES MaxTime=INFINITE State=UP
"""


class Slurm:
    def __init__(self, node: Machine) -> None:
        self.node = node

    def submit(self, script: Path, *words: object, folder: Path, options: tuple[str, ...] = ()) -> str:
        return self.node.run("sbatch", "--parsable", *options, script, *words, folder=folder).strip()

    def show(self, job: str) -> dict[str, str]:
        words = self.node.run("scontrol", "--oneliner", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def limit(self, job: str, minutes: int) -> None:
        self.node.run("scontrol", "update", "job", job, f"TimeLimit={minutes}")

    def await_end(self, job: str) -> dict[str, str]:
        eventually(lambda: not self.node.run("squeue", "--noheader"), 600, pause=0.3)
        return self.show(job)


@contextmanager
def cluster(folder: Path) -> Iterator[Slurm]:
    (folder / "hosts").write_text("127.0.0.1 localhost node\n")
    (folder / "slurm.conf").write_text(CONFIGURATION)
    (folder / "gres.conf").write_text(f"Name=gpu File=/run/gpu[1-{GPUS}]\n")
    node = Machine("node", folder / "hosts")
    try:
        node.environment |= {"SLURM_CONF": str(folder / "slurm.conf"), "SHOAL": PROGRAM}
        # With no address but 127.0.0.1, getaddrinfo gives the daemons none.
        node.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        node.run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
        node.run("mkdir", "/run/state", "/run/spool")
        for gpu in range(1, GPUS + 1):
            node.run("mknod", f"/run/gpu{gpu}", "c", 1, 3)
        node.run("mungekey", "--keyfile=/run/munge.key")
        files = [f"--{kind}-file=/run/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
        node.run("munged", "--socket=/run/munge.socket", *files)
        for daemon in "slurmctld", "slurmd":
            node.run(daemon, "-L", folder / f"{daemon}.log")
        eventually(lambda: node.run("sinfo", "--noheader", "--format=%t").strip() == "idle", 60)
        yield Slurm(node)
    finally:
        node.switch_off()
