import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pty from '@lydell/node-pty';
import { CLI, inProject, median, milliseconds, timed } from './support.mjs';

const MANY = 50;
const PAIRS = 15;

/** The milliseconds until the terminal has been sent the list's last row of keys. */
function openList({ cwd, env }) {
  const started = performance.now();
  const child = pty.spawn(process.execPath, [CLI, 'tui'], { cols: 80, rows: 24, cwd, env });
  let [output, time] = ['', null];
  child.onData((data) => {
    output += data;
    if (time !== null || !output.includes('quit')) return;
    time = performance.now() - started;
    child.kill();
  });
  return new Promise((resolve, reject) => child.onExit(() => (time ? resolve(time) : reject(new Error(output)))));
}

export default function measure() {
  return inProject({ features: 12 }, async ({ root, env, landAll }) => {
    landAll();
    const cwd = dirname(root);
    const harness = (user, ...args) => execFileSync(process.execPath, [CLI, ...args], { ...user, stdio: 'pipe' });
    const users = [MANY, 1].map((count) => {
      const user = { cwd, env: { ...env, TERM: 'xterm-256color', XDG_STATE_HOME: join(cwd, `state-${count}`) } };
      for (let number = 0; number < count; number++) {
        const copy = join(cwd, `copy-${count}-${number}`);
        cpSync(root, copy, { recursive: true });
        // Any command that takes the lock makes the project known.
        harness(user, '--project', copy, 'say', '--clear');
      }
      const first = performance.now();
      const { projects } = JSON.parse(harness(user, 'status', '--all', '--json'));
      if (projects.length !== count) throw new Error(`${projects.length} of ${count} projects are listed`);
      return { ...user, first: performance.now() - first };
    });

    const ways = { 'status --all': (user) => timed(() => harness(user, 'status', '--all')), 'tui list': openList };
    const figures = [];
    for (const [name, time] of Object.entries(ways)) {
      // In turns, so that a change in load falls on both.
      const pairs = [];
      while (pairs.length < PAIRS) pairs.push([await time(users[0]), await time(users[1])]);
      const [many, one] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
      const detail = `${milliseconds(many)} / ${milliseconds(one)}`;
      figures.push({ figure: `${name} with ${MANY} projects / with one`, ratio: many / one, target: 1.5, detail });
    }
    console.error(`With nothing cached: ${users.map(({ first }) => milliseconds(first)).join(' / ')}`);
    return figures;
  });
}
