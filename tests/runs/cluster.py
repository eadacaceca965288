"""A Ray cluster of several nodes on the loopback address, for as long as this script's input is open.

It prints its address. Then each line of input, `add RESOURCES` or `kill NUMBER`, is answered when it is done.
"""

import json
import sys

from ttk_mcp.runs.cluster.private import NO_TPU, keep_ray_private

keep_ray_private()

from ray.cluster_utils import Cluster  # noqa: E402

PRIVATE = {"node_ip_address": "127.0.0.1", "include_dashboard": False, "include_log_monitor": False}

cluster = Cluster()
nodes = [cluster.add_node(num_cpus=0, resources=NO_TPU, no_monitor=True, **PRIVATE)]
print(cluster.address, flush=True)
for line in sys.stdin:
    verb, argument = line.split(maxsplit=1)
    if verb == "add":
        resources = json.loads(argument)
        nodes.append(cluster.add_node(num_cpus=resources.pop("CPU"), resources=NO_TPU | resources, **PRIVATE))
    else:
        nodes[int(argument)].kill_raylet()
    print(len(nodes) - 1, flush=True)
