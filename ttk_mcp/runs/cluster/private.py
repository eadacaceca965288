"""A Ray of our own, which listens on the loopback address alone and calls no other host."""

import os
import secrets
import sys

NO_TPU = {"TPU": 0}
"""As a node's resources, this keeps Ray from looking for TPUs, which it does through a cloud's metadata service."""


def keep_ray_private() -> None:
    """For clusters that this process starts. Call it before Ray is imported, which is when these are read."""
    if "ray" in sys.modules:
        raise RuntimeError("Ray was imported before it could be kept private")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # On Linux too, this is the switch between the loopback address and the one that leads to a public DNS server.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Whoever can reach a Ray can run code in it, and the host may have other users.
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))

    from ray._private.node import Node

    # With the dashboard and the statistics off, its process still starts, and asks three clouds' metadata services
    # which of them it runs on. No option stops that.
    if not hasattr(Node, "start_api_server"):
        raise RuntimeError("this version of Ray cannot be kept private; start a cluster yourself, and give its address")
    Node.start_api_server = lambda *_, **__: None
