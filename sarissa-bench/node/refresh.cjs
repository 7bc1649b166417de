// Has LanceDB keep three computed columns current: node refresh.cjs DIRECTORY ROWS STEP.
// Every STEP-th input changes. Prints the rows that each refresh then computes, and the seconds of all three, as JSON.
const { resolve } = require("node:path");
const arrow = require("apache-arrow");
const lancedb = require("@lancedb/lancedb");

async function main(directory, rows, step) {
  const ids = () => BigInt64Array.from({ length: rows }, (_, row) => BigInt(row));
  const database = await lancedb.connect(resolve(directory));
  const table = await database.createTable("t", arrow.tableFromArrays({ id: ids(), x: ids() }));
  const columns = ["a", "b", "c"];
  for (const [position, name] of columns.entries()) {
    await table.addColumns({ computed: [{ name, valueSql: `${columns[position - 1] ?? "x"} + 1` }] });
    await table.refreshColumn(name);
  }
  await table.update({ where: `id % ${step} = 0`, valuesSql: { x: "x + 1" } });
  await table.optimize({ cleanupOlderThan: new Date() });

  const start = process.hrtime.bigint();
  const computed = [];
  for (const name of columns) {
    computed.push((await table.refreshColumn(name)).rowsFilled);
  }
  const seconds = Number(process.hrtime.bigint() - start) / 1e9;
  console.log(JSON.stringify({ computed, seconds, right: await table.countRows("c = x + 3") }));
}

main(process.argv[2], Number(process.argv[3]), Number(process.argv[4]));
