import { setImmediate as settle } from 'node:timers/promises';
import { render } from 'ink-testing-library';
import { expect, onTestFinished, vi } from 'vitest';
import { readSnapshot } from '../../source/client/snapshot.ts';
import { projectAt } from '../../source/storage/project.ts';
import { printable } from '../../source/text/printable.ts';
import { createApp } from '../../source/tui/run-tui.tsx';
import { AppScreen } from '../../source/tui/screen.tsx';

/** The TUI in this process, on a project's real files. What it asks of the runner is kept in `asked`. */
export async function mount(place, ownControls = {}) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env).filter((key) => /^(HARNESS_|XDG_|LC_)/.test(key)))
    vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  vi.stubEnv('XDG_STATE_HOME', `${place.home}/.local/state`);
  const asked = [];
  const controls = {
    start: async (launch) => void asked.push(launch),
    send: async (request) => ({ ok: asked.push(request) > 0, message: 'Taken.' }),
    ...ownControls,
  };
  const project = projectAt(place.root);
  const options = { project, controls, flags: {}, theme: null, start: false, label: null };
  const app = createApp(options, await readSnapshot(project));
  const ink = render(<AppScreen app={app} />);
  onTestFinished(() => ink.unmount());
  const screen = () => printable(ink.lastFrame());

  /** Each argument arrives by itself, as keys do from a keyboard. */
  async function press(...keys) {
    for (const key of keys) {
      ink.stdin.write(key);
      await settle();
    }
  }

  /** Presses the key straight after the first frame that holds the text, before React has run its effects. */
  function pressOnSight(text, key) {
    const { write } = ink.stdout;
    ink.stdout.write = (frame) => {
      write(frame);
      if (!frame.includes(text)) return;
      ink.stdout.write = write;
      queueMicrotask(() => ink.stdin.write(key));
    };
  }

  async function resize(columns, rows) {
    for (const [name, value] of Object.entries({ columns, rows }))
      Object.defineProperty(ink.stdout, name, { value, configurable: true });
    ink.stdout.emit('resize');
    await expect.poll(() => screen().split('\n'), { interval: 1 }).toHaveLength(rows);
    await settle();
  }

  await resize(100, 24);
  return {
    ...{ app, asked, screen, press, pressOnSight, resize },
    shows: (shown) => expect.poll(screen).toMatch(shown),
    async hit(keys, shown) {
      await press(keys);
      await expect.poll(screen).toMatch(shown);
    },
  };
}
