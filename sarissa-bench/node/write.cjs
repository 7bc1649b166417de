// Writes an Arrow stream file as a table with LanceDB's defaults, and prints how many rows the table has.
// Usage: node write.cjs FILE DATABASE, with LanceDB on NODE_PATH.
const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { connect } = require("@lancedb/lancedb");
const { tableFromIPC } = require("apache-arrow");

async function main(file, database) {
  // LanceDB takes some relative names for its cloud.
  const connection = await connect(resolve(database));
  const table = await connection.createTable("rows", tableFromIPC(readFileSync(file)));
  console.log(String(await table.countRows()));
}

main(...process.argv.slice(2));
