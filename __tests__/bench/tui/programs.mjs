// The two programs under test: how each is started, and how its screen shows the selected feature.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../support.mjs';

const PEER = join(import.meta.dirname, '../peer');

// The stand-in agent's stream counts as tokens, and would reach a feature's usual cap within 50,000 events.
const CONFIG = `gates: [{ name: test, run: "true" }]
budget: { tokens: 1000M, feature_tokens: 1000M }
`;

export const ours = {
  command: [process.execPath, CLI, 'tui'],
  files: { 'harness.yaml': CONFIG },
  startKey: '\r',
  selected: (number) => `─ US-${number} Feature ${number} `,
};

export function installPeer() {
  const modules = join(PEER, 'node_modules');
  if (!existsSync(join(modules, 'ralph-tui'))) {
    // `npm ci` refuses a lock file that lacks other platforms' optional packages.
    const install = ['install', '--no-save', '--prefix', PEER, '--ignore-scripts'];
    execFileSync('npm', install, { cwd: PEER, stdio: ['ignore', 2, 2] });
  }
  const bun = join(modules, '@oven', readdirSync(join(modules, '@oven'))[0], 'bin/bun');
  return {
    command: [bun, join(modules, 'ralph-tui/dist/cli.js'), 'run', '--prd', 'prd.json', '--no-setup', '--serial'],
    files: { '.ralph-tui/config.toml': 'configVersion = "2.1"\nagent = "claude"\ntracker = "json"\n' },
    startKey: 's',
    selected: (number) => `Feature ${number} (US-${number})`,
  };
}
