import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../support/processes.ts';
import { project } from '../../support/project.ts';
import { CLI } from '../../support/scratch.ts';
import { KEY, openTerminal } from '../../support/terminal.ts';
import { requires } from '../../support/tools.ts';
import { openTui, slowLucy, withKeys } from './support.ts';

const WIDE_TEXT = [
  { id: 'a', title: '导入账本文件并按账户汇总余额，然后导出为电子表格' },
  { id: 'b', title: '🎉 Ship 👨‍👩‍👧 it ❤️ café 👍🏽 한글' },
];
const chatty = async (_, { emit, until }) => {
  for (let line = 0; line < 100; line++)
    emit({ type: 'text', text: `${line} ${'读取🚀文件 and more '.repeat(line % 20)}` });
  emit({ type: 'text', text: 'Last words' });
  await until('go');
};

/** Emoji are two columns wide in terminals of today, and one in xterm.js unless it is told. */
function useWideEmoji({ xterm }) {
  const wcwidth = (code) =>
    /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}，]/u.test(String.fromCodePoint(code)) ? 2 : 1;
  xterm.unicode.register({ version: 'wide', wcwidth, charProperties: (code) => wcwidth(code) << 1 });
  xterm.unicode.activeVersion = 'wide';
}

/** The rows that break the frame: a status line, then boxes from edge to edge, then the key bar. */
function crookedRows({ xterm, screen }) {
  const cell = (row, column) =>
    xterm.buffer.active
      .getLine(xterm.buffer.active.baseY + row)
      .getCell(column)
      .getChars();
  return screen()
    .split('\n')
    .filter((text, row) => {
      if (row === 0) return !/^ shop.*(running|ready)/.test(text);
      if (row === xterm.rows - 1) return !text.endsWith('? help');
      return !/^[╭│╰][╮│╯]$/.test(cell(row, 0) + cell(row, xterm.cols - 1));
    });
}

test('from 40×10 to 300×80, resized live, borders stay straight around CJK and emoji', async () => {
  const terminal = openTerminal(project({ features: WIDE_TEXT, script: { lucy: chatty } }), ['tui', '--start']);
  useWideEmoji(terminal);
  await terminal.waitFor('Last words');
  for (const size of ['80x24', '40x10', '300x80', '73x11', '120x11', '120x40', '121x40', '60x50', '100x30']) {
    terminal.resize(...size.split('x').map(Number));
    await expect.poll(() => crookedRows(terminal), { message: size }).toEqual([]);
    await terminal.waitFor('导入账本');
  }
  terminal.resize(8, 2);
  await terminal.waitForGone('Board');
  terminal.resize(1, 1);
  terminal.press('j');
  await terminal.waitForGone('shop');
  terminal.resize(80, 24);
  await expect.poll(() => crookedRows(terminal)).toEqual([]);
});

test('Ctrl-L fixes a screen that another program has written on', async () => {
  const tui = await openTui(project());
  await tui.waitFor('landing on main');
  tui.xterm.write('\r\nA broadcast message\r\n');
  await tui.waitFor('broadcast');
  tui.press('\f');
  await expect.poll(() => crookedRows(tui)).toEqual([]);
});

test('a key that comes with the first frame is taken', async () => {
  const terminal = openTerminal(project(), ['tui']);
  const watching = terminal.xterm.onWriteParsed(() => {
    if (!terminal.screen().includes('Board')) return;
    watching.dispose();
    terminal.press(KEY.enter);
  });
  await terminal.waitFor('Test the sprint?');
});

test('a checkpoint can be answered at 40×10', async () => {
  const place = project({ config: { checkpoints: 'feature' } });
  const tui = await openTui(place, ['--start'], { cols: 40, rows: 10 });
  await tui.answer(/Land a[\s\S]*Approve and land/, 'a');
  await tui.waitFor('Test the sprint?');
});

test('the screen is never cleared between frames', async () => {
  const tui = await openTui(project({ features: ['a', 'b'] }));
  await tui.hit(KEY.enter, 'Test the sprint?');
  await tui.hit('?', 'Help');
  expect(
    tui
      .output()
      .split('\x1b')
      .filter((sequence) => /^(\[\d?J|c|\[2K)/.test(sequence)),
  ).toEqual([]);
});

test('escape sequences from agents, titles and file names stay harmless', async () => {
  const lucy = (_, { emit, write }) => {
    const nasty = '\x1b]0;owned\x07\x1b[2J\x1b]52;c;b3duZWQ=\x07\x9b2J\x1bc';
    emit({ type: 'text', text: `before${nasty}after` });
    emit({ type: 'tool', name: `Run${nasty}`, detail: nasty });
    write(`file${nasty}`, `text${nasty}\n`);
  };
  const board = { project: { name: '#(date)\x1b]0;owned\x07' }, sprints: [] };
  const features = [{ id: 'a', title: 'Title\x1b[2J\x1b]0;owned\x07', status: 'pending' }];
  const place = project({
    features: null,
    files: { 'features.json': { ...board, sprints: [{ id: 's', features }] } },
    script: { lucy },
    config: { checkpoints: 'feature' },
  });
  const tui = await openTui(place, ['--start'], { rows: 50 });
  await tui.waitFor(/before.*after[\s\S]*Land a Title/);
  await tui.hit('d', '+ text');
  await tui.hit('v', 'Files');
  for (const sequence of ['\x1b]0', '\x1b[2J', '\x1b]52', '\x9b', '\x1bc'])
    expect(tui.output()).not.toContain(sequence);
  expect(tui.title()).toBe('harness - needs you - (date) - 0/1');
});

describe('in a shell', () => {
  async function openInShell() {
    const place = project({ script: { lucy: slowLucy } });
    const command = [join(place.bin, 'bash'), '--norc', '--noprofile', '--noediting'];
    const shell = withKeys(openTerminal(place, [], { command, env: { PS1: 'ready> ', CLI } }));
    await shell.waitFor('ready>');
    await shell.hit(`sh -c 'echo $$ > ../pid; exec node "$CLI" tui --start'${KEY.enter}`, 'lucy is at work');
    return { shell, pid: Number(place.read('../pid')) };
  }

  async function expectRestored(shell) {
    await shell.waitFor(/^ready> sh -c[\s\S]*^ready> ?$/m);
    expect(shell.xterm.buffer.active.type).toBe('normal');
    expect(shell.xterm.modes.bracketedPasteMode).toBe(false);
    expect(shell.output().lastIndexOf('\x1b[?25h')).toBeGreaterThan(shell.output().lastIndexOf('\x1b[?25l'));
    await shell.hit(`echo $((6 * 7))${KEY.enter}`, /7\)\)\n42/);
  }

  test.for(['q', 'x', KEY.ctrlC])('the key %j restores the terminal', async (key) => {
    const { shell } = await openInShell();
    shell.press(key);
    await expectRestored(shell);
  });

  test.for(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT'])('%s restores the terminal', async (signal) => {
    const { shell, pid } = await openInShell();
    process.kill(pid, signal);
    await expectRestored(shell);
  });

  test.for(['Ctrl-Z', 'SIGTSTP'])('%s gives the shell back, and fg the screen, at its new size', async (how) => {
    const { shell, pid } = await openInShell();
    if (how === 'Ctrl-Z') shell.press(KEY.ctrlZ);
    else process.kill(pid, 'SIGTSTP');
    await shell.waitFor('Stopped');
    await expectRestored(shell);
    shell.resize(90, 20);
    await shell.hit(`fg${KEY.enter}`, 'lucy is at work');
    await expect.poll(() => crookedRows(shell)).toEqual([]);
    await shell.hit('?', 'Help');
  });
});

async function expectRunToGoOn(place, pid) {
  await expect.poll(() => isAlive(pid)).toBe(false);
  place.release('go');
  await place.checkpoint('phase');
  expect(place.calls()).toEqual(['lucy a 1', 'peter a 1']);
}

test('the run outlives a TUI that is killed', async () => {
  const place = project({ script: { lucy: slowLucy } });
  const tui = await openTui(place, ['--start']);
  await place.reached('working');
  process.kill(-tui.pid, 'SIGKILL');
  await expectRunToGoOn(place, tui.pid);
});

test('the run outlives a tmux server that is killed', async () => {
  const program = requires('tmux');
  const place = project({ script: { lucy: slowLucy } });
  const options = { cwd: place.root, env: place.env, encoding: 'utf8' };
  const tmux = (...args) => execFileSync(program, ['-u', '-S', join(place.base, 'tmux'), ...args], options);
  tmux('-f', '/dev/null', 'new-session', '-d', process.execPath, CLI, 'tui');
  const [server, pane] = tmux('display', '-p', '#{pid} #{pane_pid}').split(' ').map(Number);
  onTestFinished(() => void (isAlive(server) && process.kill(server)));
  await expect.poll(() => tmux('capture-pane', '-p')).toContain('Enter starts');
  tmux('send-keys', 'Enter');
  await expect.poll(() => tmux('capture-pane', '-p')).toContain('lucy is at work');
  process.kill(server, 'SIGKILL');
  await expectRunToGoOn(place, pane);
});
