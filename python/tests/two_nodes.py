"""Runs a backfill on two Ray nodes, kills one midway, and prints what was computed where. The argument is a folder.

It then shuts Ray down under another backfill.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.compute as pc
import ray
from ray.cluster_utils import Cluster

import sarissa

folder = Path(sys.argv[1])
log, gate = folder / "log", folder / "gate"


def double(batch):
    node, first = ray.get_runtime_context().get_node_id(), batch["id"][0].as_py()
    # Each node waits for the other, so that both have work when one is killed.
    (folder / f"started-{node}").touch()
    while len(list(folder.glob("started-*"))) < 2:
        time.sleep(0.02)
    if first >= 300 and not gate.exists():
        (folder / f"waiting-{node}").touch()
        while not gate.exists():
            time.sleep(0.02)
    with log.open("a") as file:
        file.write(json.dumps({"first": first, "has_engine": "jpype" in sys.modules, "pid": os.getpid()}) + "\n")
    return pc.multiply(batch["id"], 2)


class Endless:
    def __init__(self):
        (folder / "loading").touch()
        time.sleep(600)


# The engine starts first, so Ray must not take over its signals.
table = sarissa.connect(folder / "root").create_table("t", {"id": range(1000)}, rows_per_fragment=10)
table.add_column("n", table.schema.field("id").type)
node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
try:
    # The driver joins before there is a second node, which it might otherwise take for its own.
    ray.init(address=cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
    second = cluster.add_node(**node)
    with ThreadPoolExecutor() as threads:
        backfill = threads.submit(table.backfill, "n", double, inputs=["id"], job="j", executor=sarissa.Ray(2))
        try:
            while not backfill.done() and len(list(folder.glob("waiting-*"))) < 2:
                time.sleep(0.02)
            staged = table.scan(["id"], where="n IS NOT NULL", staged="j").read_all()["id"].to_pylist()
            cluster.remove_node(second, allow_graceful=False)
        finally:
            gate.touch()
        result = backfill.result()
        abandoned = threads.submit(table.backfill, "m", Endless, executor=sarissa.Ray(1))
        while not abandoned.done() and not (folder / "loading").exists():
            time.sleep(0.02)
        ray.shutdown()
        assert isinstance(abandoned.exception(), sarissa.UnavailableError), abandoned.exception()
        assert "Ray was shut down" in str(abandoned.exception()) and not ray.is_initialized()
finally:
    ray.shutdown()
    cluster.shutdown()
print(json.dumps({"staged": staged, "pending": result.pending_rows, "n": table.scan().read_all()["n"].to_pylist()}))
