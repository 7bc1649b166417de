"""A second stage reads the first stage's column while a slow job on the same table is still running.

Usage: python two_stages.py ROOT_OR_ADDRESS
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
import ray

import sarissa


class Embedder:
    """Each actor makes one, so a real model would be loaded here, once."""

    def __init__(self) -> None:
        self.letters = "aeio"

    def __call__(self, batch: pa.RecordBatch) -> list[list[float]]:
        return [[text.count(letter) for letter in self.letters] for text in batch["text"].to_pylist()]


def vowels(batch: pa.RecordBatch) -> list[float]:
    return [sum(vector) for vector in batch["embedding"].to_pylist()]


def main(uri: str) -> None:
    if not ray.is_initialized():
        ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1")
    may_finish = threading.Event()

    def slow_label(batch: pa.RecordBatch) -> pa.Array:
        may_finish.wait()  # Stands for hours of work.
        return pc.utf8_upper(batch["text"])

    with sarissa.connect(uri) as connection, ThreadPoolExecutor() as background:
        texts = [f"document {'ai' * (number % 5)}" for number in range(2000)]
        docs = connection.create_table("two_stages", {"text": texts}, rows_per_fragment=250)
        docs.begin_job("label", pa.field("label", pa.string()), inputs=["text"])
        slow = background.submit(docs.backfill, "label", slow_label, inputs=["text"], job="label")
        try:
            embedding = pa.field("embedding", pa.list_(pa.float32(), 4))
            docs.backfill(embedding, Embedder, inputs=["text"], job="embed", executor=sarissa.Ray(2))
            docs.backfill("vowels", vowels, inputs=["embedding"], job="score")
            print(f"Readable: {docs.schema.names}. Still running: {[job.name for job in docs.jobs()]}.")
        finally:
            may_finish.set()
        slow.result()
        print(f"Readable: {docs.schema.names}.")


if __name__ == "__main__":
    main(sys.argv[1])
