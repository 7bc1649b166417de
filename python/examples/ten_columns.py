"""Ten independent Ray workers fill ten columns of one table. Each column is readable the moment that it is done.

Usage: python ten_columns.py ROOT_OR_ADDRESS
"""

import sys

import pyarrow.compute as pc
import ray

import sarissa

ROWS = 10_000


@ray.remote(num_cpus=0)
def team(table: sarissa.Table, number: int) -> str:
    """Knows nothing of the others. If it fails, calling it again resumes its job alone."""
    column = f"score_{number}"
    table.backfill(
        column,
        lambda batch: pc.multiply(batch["id"], number),
        inputs=["id"],
        job=f"team-{number}",
        executor=sarissa.Threads(1),
    )
    return column


def main(uri: str) -> None:
    if not ray.is_initialized():
        ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1")
    with sarissa.connect(uri) as connection:
        table = connection.create_table("ten_columns", {"id": range(ROWS)}, rows_per_fragment=1000)
        running = [team.remote(table, number) for number in range(10)]
        while running:
            [finished], running = ray.wait(running)
            column = ray.get(finished)
            total = pc.sum(table.scan(columns=[column]).read_all()[column])
            print(f"{column} is readable, and sums to {total}. Teams still running: {len(running)}.")


if __name__ == "__main__":
    main(sys.argv[1])
