"""The two outside libraries that write Lance datasets for the tests, and read the exports."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path

import lance
import pyarrow as pa
from lance.file import LanceFileWriter

HERE = Path(__file__).resolve().parent


class OutsideError(Exception):
    """The outside library failed."""


def save(rows, path):
    with pa.ipc.new_file(path, rows.schema) as writer:
        writer.write(rows)
    return str(path)


def unsliced(rows):
    """The same batches with buffers of their own. pylance panics on a slice of some structs."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows)
    return pa.ipc.open_stream(sink.getvalue()).read_all()


class LanceDb:
    """LanceDB in a Node process, which is started anew if it aborts."""

    def __init__(self):
        script = HERE.parents[1] / "scripts/lancedb-env"
        self.home = Path(subprocess.run([script], check=True, stdout=subprocess.PIPE, text=True).stdout.strip())
        self.process = None

    def close(self):
        if self.process is not None:
            self.process.communicate(timeout=60)
            self.process = None

    def request(self, op, dataset, **arguments):
        if self.process is None:
            self.process = subprocess.Popen(
                [self.home / "node", HERE / "lancedb.js"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env={**os.environ, "NODE_PATH": str(self.home / "node_modules"), "RUST_BACKTRACE": "0"},
            )
        print(json.dumps({"op": op, "dataset": str(dataset), **arguments}), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            self.close()
            raise OutsideError("LanceDB aborted")
        reply = json.loads(line)
        if "error" in reply:
            raise OutsideError(reply["error"])
        return reply["result"]

    def write(self, rows, dataset, version=None):
        with tempfile.TemporaryDirectory() as directory:
            self.request("create", dataset, rows=save(rows, Path(directory, "rows")), version=version)

    def append(self, rows, dataset):
        with tempfile.TemporaryDirectory() as directory:
            self.request("append", dataset, rows=save(rows, Path(directory, "rows")))

    def call(self, dataset, method, *args):
        return self.request("call", dataset, method=method, args=args)

    def read(self, dataset, column):
        with tempfile.TemporaryDirectory() as directory:
            files = self.request("scan", dataset, columns=[column], directory=directory)
            return pa.concat_tables(pa.ipc.open_file(Path(file).read_bytes()).read_all() for file in files)[column]

    def read_blobs(self, dataset, column):
        blobs = self.request("blobs", dataset, column=column)
        return pa.chunked_array([[blob and base64.b64decode(blob) for blob in blobs]], pa.large_binary())


class Pylance:
    """pylance. A panic in it is no `Exception`."""

    @staticmethod
    def attempt(work):
        try:
            return work()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise OutsideError(str(error)) from None

    def write(self, rows, dataset, version):
        self.attempt(lambda: self.write_in_small_pages(unsliced(rows), dataset, version))

    @staticmethod
    def write_in_small_pages(rows, dataset, version):
        """Only the file writer takes a page size, so its file replaces the dataset's. It does not convert JSON."""
        written = lance.write_dataset(rows, dataset, data_storage_version=version, max_rows_per_file=10**7)
        if "arrow.json" in str(rows.schema):
            return
        [fragment] = [fragment.metadata for fragment in written.get_fragments()]
        [file] = fragment.files
        path = Path(dataset, "data", file.path)
        cache_bytes = rows.num_columns << 16
        with LanceFileWriter(str(path), rows.schema, version=version, data_cache_bytes=cache_bytes) as writer:
            for batch in rows.to_batches():
                writer.write_batch(batch)
        file.file_size_bytes = path.stat().st_size
        lance.LanceDataset.commit(dataset, lance.LanceOperation.Overwrite(written.lance_schema, [fragment]))

    def read(self, dataset, column):
        return self.attempt(lambda: lance.dataset(dataset).to_table([column])[column])

    def read_blobs(self, dataset, column):
        def read():
            opened = lance.dataset(dataset)
            blobs = opened.take_blobs(column, indices=list(range(opened.count_rows())))
            return pa.chunked_array([[blob.read() for blob in blobs]], pa.large_binary())

        return self.attempt(read)
