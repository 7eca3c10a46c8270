import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inProject, median, milliseconds } from './support.mjs';

const GATES = 40;
const TARGET_MS = 100;

/** The median time from one gate's start to the next's, which holds all that harness does around a command. */
function timeOfGate({ root, env, run, harness }, sandbox) {
  const log = join(root, '../starts');
  const gate = (_, index) => ({ name: `gate-${index}`, run: `"${process.execPath}" -p "Date.now()" >> ${log}` });
  const config = JSON.parse(readFileSync(join(root, 'harness.yaml'), 'utf8'));
  const access = { write: [log] };
  writeFileSync(
    join(root, 'harness.yaml'),
    JSON.stringify({ ...config, sandbox, access, gates: Array.from({ length: GATES }, gate) }),
  );
  writeFileSync(log, '');
  // Hiding these is part of the cost.
  for (const folder of ['.ssh', '.aws', '.config/gh']) mkdirSync(join(env.HOME, folder), { recursive: true });
  run('git', 'commit', '-qam', 'Set the gates', '--allow-empty');
  harness('doctor', '--no-call');
  const starts = readFileSync(log, 'utf8').trim().split('\n').map(Number);
  return median(starts.slice(1).map((start, index) => start - starts[index]));
}

function compare(project, files) {
  const rounds = [0, 1, 2].map(() => [timeOfGate(project, 'auto'), timeOfGate(project, false)]);
  const [on, off] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  return {
    figure: `What the sandbox adds to a command in ${files.toLocaleString('en')} files / ${TARGET_MS} ms`,
    ratio: (on - off) / TARGET_MS,
    target: 1,
    detail: `${milliseconds(on)} with it, ${milliseconds(off)} without`,
  };
}

export default async function measure() {
  const figures = [];
  for (const files of [5000, 50_000])
    figures.push(await inProject({ features: 1, files }, (one) => compare(one, files)));
  return figures;
}
