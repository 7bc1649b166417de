"""Serves a table's batches from memory with pyarrow's own Flight server, to show what moving them costs.

Arguments: the address of a Sarissa server, and a table. It prints its own address, and ends with its input.
"""

import sys

import pyarrow as pa
import pyarrow.flight as flight

import sarissa


class Server(flight.FlightServerBase):
    def __init__(self, rows: pa.Table) -> None:
        super().__init__("grpc://127.0.0.1:0")
        self.rows = rows

    def do_get(self, context: flight.ServerCallContext, ticket: flight.Ticket) -> flight.RecordBatchStream:
        return flight.RecordBatchStream(self.rows)


if __name__ == "__main__":
    with sarissa.connect(sys.argv[1]) as connection:
        rows = connection.table(sys.argv[2]).scan(columns=["value"]).read_all()
    with Server(rows) as server:
        print(f"grpc://127.0.0.1:{server.port}", flush=True)
        sys.stdin.read()
