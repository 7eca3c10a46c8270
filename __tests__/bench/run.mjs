// npm run bench [-- NAME…]. A benchmark is a NAME.bench.mjs whose default export resolves to its figures, each
// { figure, ratio, target, detail }. A figure is met when its ratio is at most its target, unless it gives `met`.
import { readdirSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';

const SUFFIX = '.bench.mjs';
const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. Use some of: ${known.join(', ')}.`);
  process.exit(2);
}

console.error(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
for (const name of names) {
  console.error(`Measuring ${name}…`);
  const { default: measure } = await import(`./${name}${SUFFIX}`);
  for (const { figure, ratio, target, detail, met = ratio <= target } of await measure()) {
    console.log(`${met ? 'met   ' : 'missed'}  ${figure}: ${ratio.toFixed(2)}× (${detail}; target ≤ ${target}×)`);
    if (!met) process.exitCode = 1;
  }
}
