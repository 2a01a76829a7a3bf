// Trains `classic` with the package on one worker, and prints the processor time and the peak memory.
// Usage: node train.js FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setWorkers, train } from "../../pkg/index.js";

const [folder] = process.argv.slice(2);
const read = (label) =>
  readdirSync(join(folder, label)).map((name) => readFileSync(join(folder, label, name)));
const classes = Object.fromEntries(readdirSync(folder).map((label) => [label, read(label)]));
setWorkers(1);
const start = process.cpuUsage();
await train({ classes, method: "classic" });
const { user, system } = process.cpuUsage(start);
console.log(
  JSON.stringify({ seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS / 1000 }),
);
