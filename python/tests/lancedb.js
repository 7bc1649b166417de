// Lets the Python tests drive LanceDB. Each line of input is a request in JSON, and gets one line in reply.
// Rows go to and from LanceDB's native part as Arrow files, since Arrow for JavaScript alters some types.
const fs = require("fs");
const path = require("path");
const readline = require("readline");
const lancedb = require("@lancedb/lancedb");

const connect = (dataset) => lancedb.connect(path.dirname(dataset));
const name = (dataset) => path.basename(dataset, ".lance");
const open = async (dataset) => (await connect(dataset)).openTable(name(dataset));

const calls = {
  async create({ dataset, rows, version }) {
    const options = version ? { new_table_data_storage_version: version } : {};
    await (await connect(dataset)).inner.createTable(name(dataset), fs.readFileSync(rows), "create", [], options);
  },

  async append({ dataset, rows }) {
    const allowExternalBlobs = true;
    await (await open(dataset)).inner.add(fs.readFileSync(rows), "append", undefined, allowExternalBlobs);
  },

  // Writes each batch as a file, and returns their names.
  async scan({ dataset, columns, directory }) {
    const query = (await open(dataset)).query().select(columns);
    const batches = await query.nativeExecute({ maxBatchLength: 65536 });
    const files = [];
    for (let batch = await batches.next(); batch; batch = await batches.next()) {
      files.push(path.join(directory, `${files.length}.arrow`));
      fs.writeFileSync(files.at(-1), batch);
    }
    return files;
  },

  async blobs({ dataset, column }) {
    const table = await open(dataset);
    const ids = (await table.query().select(["id"]).withRowId().toArray()).map((row) => row._rowid);
    return (await table.fetchBlobs(column, ids)).map((blob) => blob?.toString("base64") ?? null);
  },

  // Calls a method of the table whose arguments are plain JSON.
  async call({ dataset, method, args }) {
    return (await open(dataset))[method](...args);
  },
};

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const reply = await calls[request.op](request).then(
      (result) => ({ result: result ?? null }),
      (error) => ({ error: error.message }),
    );
    console.log(JSON.stringify(reply));
  }
})();
