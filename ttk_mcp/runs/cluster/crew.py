"""Keeps a station on every card, or every few CPUs, of a cluster's living nodes, as nodes come and go."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ttk_mcp.devices.model import Device
from ttk_mcp.runs.cluster.station import Duty, Station
from ttk_mcp.runs.hardware import lanes

CPU = "CPU"

# Each station imports torch once. Smaller shares would find room sooner on a cluster that others use too.
_CPUS_PER_STATION = 8
_MOST_CALLS = 256
_SURVEY_SECONDS = 1


class Node(NamedTuple):
    id: str
    host: str
    resources: dict[str, float]


def living_nodes() -> list[Node]:
    return [
        Node(node["NodeID"], node["NodeManagerAddress"], node["Resources"]) for node in ray.nodes() if node["Alive"]
    ]


@dataclass(frozen=True)
class RemoteDevice(Device):
    """A card's index is its number on its own node."""

    host: str = ""
    post: tuple[str, int] = ("", 0)
    """The node's id, and the station's rank there."""

    @property
    def plain(self) -> Device:
        return Device(self.backend, self.index, self.model)

    def __str__(self) -> str:
        return f"{self.plain}@{self.host}" if self.is_card else str(self.plain)


@dataclass(eq=False)
class Post:
    """The driver's handle on a station."""

    node: Node
    rank: int
    cpus: int
    actor: Any
    opening: Any
    """The call that has not yet answered; None once the station is at work."""
    threads: int = 1
    devices: dict[Device, Device] = field(default_factory=dict)
    """Each as the station itself knows it. Ray shows it only its own card, as number 0."""


class Crew:
    def __init__(self, duty: Duty, code: Any, resource: str, workers_per_device: int | None, *, timed: bool) -> None:
        self._duty, self._code, self._resource = duty, code, resource
        self._workers = workers_per_device or (1 if timed else None)
        self._times_cpus = timed and resource == CPU
        self._posts: dict[tuple[str, int], Post] = {}
        self._given_up: set[tuple[str, int]] = set()
        self._surveyed_at = -math.inf
        self.lanes: list[RemoteDevice] = []
        """An entry for each worker that there has been. It only grows."""
        self.notes: list[str] = []
        """What went wrong with nodes, for the user."""

    @property
    def openings(self) -> list[Any]:
        return [post.opening for post in self._posts.values() if post.opening]

    def post_of(self, device: RemoteDevice) -> Post | None:
        """None while the device cannot be used."""
        post = self._posts.get(device.post)
        return post if post and device in post.devices else None

    def muster(self) -> None:
        """Open the stations that are missing, and take on those that have opened."""
        if time.monotonic() - self._surveyed_at > _SURVEY_SECONDS:
            self._surveyed_at = time.monotonic()
            for node in living_nodes():
                self._staff(node)
        if openings := self.openings:
            opened, _ = ray.wait(openings, num_returns=len(openings), timeout=0)
            for post in [post for post in self._posts.values() if post.opening in opened]:
                self._take_on(post)

    def dismiss(self, post: Post, trouble: str = "", *, for_good: bool = False) -> None:
        key = post.node.id, post.rank
        if self._posts.get(key) is post:
            del self._posts[key]
            ray.kill(post.actor)
            if trouble:
                self.notes.append(f"the node {post.node.host} {trouble}")
            if for_good:
                self._given_up.add(key)

    def disband(self) -> None:
        for post in list(self._posts.values()):
            self.dismiss(post)

    def _staff(self, node: Node) -> None:
        cpus, cards = int(node.resources.get(CPU, 0)), int(node.resources.get(self._resource, 0))
        if self._resource == CPU:
            most = max(1, cpus) if self._times_cpus else _CPUS_PER_STATION
            shares = [min(most, cpus - taken) for taken in range(0, cpus, most)]
        else:
            shares = [max(1, cpus // cards) for _ in range(cards)]
        for rank, share in enumerate(shares):
            if (node.id, rank) not in self._posts and (node.id, rank) not in self._given_up:
                claim = {CPU: 0, "GPU": 0} | {self._resource: share if self._resource == CPU else 1}
                actor = _STATION.options(
                    num_cpus=claim.pop(CPU),
                    num_gpus=claim.pop("GPU"),
                    resources=claim,
                    max_concurrency=_MOST_CALLS,
                    scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False),
                ).remote()
                self._posts[node.id, rank] = Post(node, rank, share, actor, actor.open.remote(self._duty, self._code))

    def _take_on(self, post: Post) -> None:
        opening, post.opening = post.opening, None
        try:
            report = ray.get(opening)
        except RayError as error:
            report = last_line(error) if any(node.id == post.node.id for node in living_nodes()) else "it is gone"
        if isinstance(report, str):
            self.dismiss(post, f"was left out: {report}", for_good=True)
            return
        seen, granted = report
        if seen[0].is_card:
            number = int(granted[0]) if granted and granted[0].isdecimal() else post.rank
            # Ray hides the other cards only for the resources that it knows.
            own = seen[0] if len(seen) == 1 else seen[number % len(seen)]
            named = {replace(own, index=number): own}
        else:
            named = {device: device for device in seen[: max(2, post.cpus)]}
        place = post.node.host, (post.node.id, post.rank)
        post.devices = {RemoteDevice(d.backend, d.index, d.model, *place): own for d, own in named.items()}
        workers: list[Any] = lanes(list(post.devices), self._workers, post.cpus)
        post.threads = 1 if self._times_cpus else max(1, post.cpus // len(workers))
        known = set(self.lanes)
        self.lanes += [device for device in workers if device not in known]


def last_line(error: BaseException) -> str:
    """Ray's errors carry the remote traceback, which ends with the cause."""
    return (str(error).strip() or repr(error)).splitlines()[-1]


_STATION: Any = ray.remote(Station)
