// `npm run test:agents -- --by-hand`: a shell in a three-feature project, whose `claude` talks to the scripted server.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { startModelServer } from '../../support/model-server/server.mjs';
import { installed, KEY, QUIET } from './offline.mjs';
import { GATES, projectFiles, team } from './team.mjs';

const cli = resolve(import.meta.dirname, '../../..', process.env.HARNESS_DIST ?? 'dist', 'cli.js');
const base = mkdtempSync(join(tmpdir(), 'harness-by-hand-'));
const [cwd, home, bin] = ['retries', 'home', 'bin'].map((name) => join(base, name));
for (const folder of [cwd, home, bin]) mkdirSync(folder);

const tools = await execa('which', 'git sh bash env cat ls tee touch sleep ps grep sed tr xargs rm mkdir'.split(' '));
for (const tool of [...tools.stdout.split('\n'), process.execPath, installed('claude')]) {
  symlinkSync(tool, join(bin, tool.split('/').at(-1)));
}
writeFileSync(join(bin, 'harness'), `#!/bin/sh\nexec node "${cli}" "$@"\n`, { mode: 0o755 });
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n[core]\npager = cat\n');
for (const [file, content] of Object.entries({ ...projectFiles(3), 'harness.yaml': { gates: GATES } })) {
  writeFileSync(join(cwd, file), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}

const server = await startModelServer(team({ steps: 3, delayMs: 700 }));
const terminal = { TERM: process.env.TERM ?? 'xterm-256color', LANG: 'C.UTF-8', PS1: '$ ' };
const env = { ...QUIET, ...terminal, HOME: home, PATH: bin, ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: KEY };
const run = execa({ cwd, env, extendEnv: false, stdio: 'inherit', reject: false });
await run('sh', ['-c', 'git init -qb main && git add -A && git commit -qm Start']);
console.log('Try `harness tui`, then `git log`. Leaving this shell deletes the project.');
await run('bash', ['--norc']);
console.log('The server counted', server.usage());
await server.close();
rmSync(base, { recursive: true, force: true });
