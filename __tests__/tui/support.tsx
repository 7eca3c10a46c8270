import { render } from 'ink-testing-library';
import { expect, onTestFinished, vi } from 'vitest';
import { loadHistory } from '../../source/engine/load-history.ts';
import { projectAt } from '../../source/storage/project.ts';
import { printable } from '../../source/text/printable.ts';
import { AppScreen, createApp } from '../../source/tui/run-tui.tsx';

/** The TUI in this process, on a project's real files. What it asks of the runner is kept in `asked`. */
export async function openApp(place) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env).filter((key) => /^(HARNESS_|XDG_|LC_)/.test(key)))
    vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  vi.stubEnv('XDG_STATE_HOME', `${place.home}/.local/state`);
  const asked = [];
  const controls = {
    start: async (launch) => void asked.push(launch),
    send: async (request) => ({ ok: asked.push(request) > 0, message: 'Taken.' }),
  };
  const project = projectAt(place.root);
  const options = { project, controls, flags: {}, theme: null, start: false, label: null };
  return { asked, app: createApp(options, await loadHistory(project)) };
}

export async function mount(place) {
  const { asked, app } = await openApp(place);
  const ink = render(<AppScreen app={app} />);
  onTestFinished(() => ink.unmount());
  const screen = () => printable(ink.lastFrame());
  return {
    asked,
    screen,
    press: (keys) => ink.stdin.write(keys),
    async hit(keys, shown) {
      ink.stdin.write(keys);
      await expect.poll(screen).toMatch(shown);
    },
  };
}
