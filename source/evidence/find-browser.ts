import { homedir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../config/find-program.ts';

const NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];
const MAC_APPS = ['Google Chrome', 'Chromium'].map((name) => `Applications/${name}.app/Contents/MacOS/${name}`);

/** The user's own Chrome or Chromium. If CHROME_PATH is set, no other is looked for. */
export function findBrowser(env: NodeJS.ProcessEnv): string | null {
  const usual = [
    ...NAMES,
    ...NAMES.map((name) => `/usr/bin/${name}`),
    '/opt/google/chrome/chrome',
    ...['/', homedir()].flatMap((folder) => MAC_APPS.map((app) => join(folder, app))),
  ];
  return (env.CHROME_PATH ? [env.CHROME_PATH] : usual).flatMap((name) => findProgram(name, env) ?? [])[0] ?? null;
}
