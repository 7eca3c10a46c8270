// A scratch project, and a program driven in it from outside: a 160×48 pty, a headless xterm, and no network.
import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pty from '@lydell/node-pty';
import headless from '@xterm/headless';
import which from 'which';
import { end, familyOf } from './processes.mjs';

const SIZE = { cols: 160, rows: 48 };
const PATIENCE_MILLISECONDS = 240_000;
const OFFLINE = [which.sync('unshare'), process.getuid() === 0 ? '-n' : '-rn'];

const storyAt = (_, index) => ({
  id: `US-${index + 1}`,
  title: `Feature ${index + 1}`,
  description: 'One of many.',
  acceptanceCriteria: ['It works'],
  priority: 1,
  passes: false,
});

/** Gives `work` the way to open the program. The stand-in agent sends `count` events, `rate` a second. */
export async function onStage(program, { features = 20, rate = 0, count = 0, prepare }, work) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-bench-')));
  const [root, bin] = [join(base, 'project'), join(base, 'bin')];
  const env = { HOME: base, PATH: bin, LANG: 'C.UTF-8', TERM: 'xterm-256color', GIT_CONFIG_NOSYSTEM: '1' };
  const files = {
    ...program.files,
    'prd.json': JSON.stringify({ name: 'bench', userStories: Array.from({ length: features }, storyAt) }, null, 2),
    '../.gitconfig': '[user]\nname = Bench\nemail = bench@example.com\n',
    '../load.json': JSON.stringify({ rate, count }),
    '../bin/claude': `#!/bin/sh\nexec "${process.execPath}" "${join(import.meta.dirname, 'claude.mjs')}" "${base}" "$@"\n`,
  };
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text, { mode: 0o755 });
  }
  for (const tool of ['git', 'sh', 'which', 'cat', 'sleep']) symlinkSync(which.sync(tool), join(bin, tool));
  for (const args of ['init -q', 'add -A', 'commit -qm Start'])
    execFileSync('git', args.split(' '), { cwd: root, env });
  prepare?.({ root, env });

  const terminals = [];
  try {
    return await work({
      open: () => terminals[terminals.push(openTerminal(program, root, env)) - 1],
      /** When the agent's event of this number was due. */
      dueAt: () => {
        const startedAt = Number(readFileSync(join(base, 'started'), 'utf8'));
        return (number) => startedAt + (1000 * number) / rate;
      },
    });
  } finally {
    for (const terminal of terminals) await terminal.close();
    rmSync(base, { recursive: true, force: true, maxRetries: 10 });
  }
}

function openTerminal({ command, startKey, selected }, cwd, env) {
  const xterm = new headless.Terminal({ ...SIZE, allowProposedApi: true });
  const frames = new EventEmitter();
  const openedAt = performance.now();
  const child = pty.spawn(OFFLINE[0], [OFFLINE[1], ...command], { ...SIZE, cwd, env });
  let [bytes, isRunning] = [0, true];
  const exited = new Promise((resolve) => child.onExit(resolve)).then(() => {
    isRunning = false;
  });
  child.onData((data) => {
    bytes += data.length;
    xterm.write(data, () => frames.emit('frame'));
  });
  // A program may ask its terminal questions, and wait for the answers.
  xterm.onData((answer) => child.write(answer));

  function screen() {
    const buffer = xterm.buffer.active;
    return Array.from({ length: SIZE.rows }, (_, row) => buffer.getLine(buffer.baseY + row).translateToString()).join(
      '\n',
    );
  }

  async function until(isShown) {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    while (!isShown()) {
      await once(frames, 'frame', { signal }).catch(() => {
        throw new Error(`The screen never showed what was awaited:\n${screen()}`);
      });
    }
  }

  /** The milliseconds from a key to the screen that holds this text. */
  async function press(key, text) {
    const pressedAt = performance.now();
    child.write(key);
    await until(() => screen().includes(text));
    return performance.now() - pressedAt;
  }

  const latestEvent = () => Math.max(0, ...[...screen().matchAll(/event (\d+):/g)].map((match) => Number(match[1])));
  const board = until(() => screen().includes('Feature 20')).then(() => performance.now() - openedAt);
  return {
    pid: child.pid,
    until,
    latestEvent,
    bytes: () => bytes,
    /** Resolves with the milliseconds from the start to the first frame with the board. */
    board,
    start: () => child.write(startKey),
    select: (key, number) => press(key, selected(number)),
    press,
    async close() {
      if (isRunning) end(familyOf(child.pid).map(({ pid }) => pid));
      await exited;
    },
  };
}
