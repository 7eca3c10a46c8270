import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { boardOf, project } from '../support/project.ts';
import { KEY, openTerminal } from '../support/terminal.ts';

const PNPM = resolve(import.meta.dirname, '../../node_modules/pnpm/bin/pnpm.cjs');

const WORKSPACE = {
  'package.json': { name: 'shop', private: true, scripts: { test: 'pnpm -r test', e2e: 'node e2e.cjs' } },
  'pnpm-workspace.yaml': 'packages: [packages/*]\noffline: true\nupdateNotifier: false\n',
  '.gitignore': 'node_modules\n.env\n',
  '.env': 'SHOP=test\n',
  'packages/price/package.json': { name: 'price', version: '1.0.0' },
  'packages/price/index.js': 'exports.price = 1;\n',
  'packages/cart/package.json': {
    name: 'cart',
    scripts: { test: 'node test.js' },
    dependencies: { price: 'workspace:*' },
  },
  'packages/cart/test.js': "require('assert').ok(require('price').price > 0, 'The price is not positive');\n",
  // Slow, and red on every other run.
  'e2e.cjs': `
    const fs = require('fs');
    const log = process.env.HOME + '/e2e.log';
    fs.readFileSync('.env');
    fs.appendFileSync(log, process.env.HARNESS_FEATURE + '\\n');
    setTimeout(() => process.exit(fs.readFileSync(log, 'utf8').split('\\n').length % 2 ? 0 : 1), 500);`,
};
const HOOKS = {
  'commit-msg': `grep -qE '^feat\\([a-z0-9-]+\\): [a-z]' "$1" || { echo 'subject must be feat(scope): lower case'; exit 1; }`,
  'reference-transaction': 'test "$1" != prepared || ! grep -q refs/heads/main',
};

test('a team with a protected main, a commit linter and a slow, flaky suite, on a pnpm workspace', async () => {
  const place = project({
    features: null,
    config: null,
    files: WORKSPACE,
    script: {
      lucy({ feature, round }, { write }) {
        if (feature === 'web-2') {
          write('packages/cart/tax.js', '// TODO\n');
          return { outcome: 'blocked', summary: 'Only you know the rate' };
        }
        write('packages/price/index.js', `exports.price = ${round === 1 ? 0 : 2};\n`);
        return { outcome: 'done', summary: 'Priced' };
      },
    },
  });
  symlinkSync(PNPM, join(place.bin, 'pnpm'));
  execFileSync('pnpm', ['install'], { cwd: place.root, env: place.env });
  place.commit('Lock');
  for (const [name, script] of Object.entries(HOOKS)) {
    place.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(place.path(`.git/hooks/${name}`), 0o755);
  }
  const main = place.git('rev-parse', 'main');

  await place.expectExit(0, 'init', '--private', '--no-agent');
  expect(place.read('harness.yaml')).toContain('pnpm install --frozen-lockfile');
  const settings = {
    commit_message: 'feat({id}): {lower_title}',
    copy: '[.env]',
    gates: '[{ name: test, run: pnpm test }, { name: e2e, run: pnpm e2e, when: land }]',
  };
  for (const setting of Object.entries(settings)) await place.expectExit(0, 'config', 'set', ...setting);
  const features = [
    { id: 'web-1', title: 'Raise the price' },
    { id: 'web-2', title: 'Add tax', dependencies: ['web-1'] },
  ];
  place.write({ 'features.json': boardOf(features) });

  await place.expectExit(3, 'code', '--branch', 'team/prices');
  expect(place.turns('lucy')[1].prompt).toContain('The price is not positive');
  expect((await place.receipt('web-1')).measured.gates).toMatchObject([
    { name: 'test', flaky: false },
    { name: 'e2e', flaky: true },
  ]);

  const shell = openTerminal(place, ['open', 'web-2'], { env: { SHELL: '/bin/sh', ANTHROPIC_API_KEY: 'a-dummy-key' } });
  await shell.waitFor('This is the work on web-2');
  shell.press(`echo "// $HARNESS_FEATURE $HARNESS_BASE$ANTHROPIC_API_KEY" >> packages/cart/tax.js; exit${KEY.enter}`);
  expect(await shell.exited).toBe(0);
  await place.expectExit(0, 'retry', 'web-2');
  await place.expectExit(0, 'resume');

  expect(place.calls().join(', ')).toBe('lucy web-1 1, lucy web-1 2, peter web-1 2, lucy web-2 1, peter web-2 1');
  expect(place.read('../home/e2e.log')).toBe('web-1\nweb-1\nweb-2\nweb-2\n');
  expect(place.git('log', '--format=%s', 'main..team/prices')).toBe(
    'feat(web-2): add tax\nfeat(web-1): raise the price',
  );
  expect(place.git('diff', '--name-only', 'main', 'team/prices')).toBe('packages/cart/tax.js\npackages/price/index.js');
  expect(place.git('show', 'team/prices:packages/cart/tax.js')).toBe(
    `// TODO\n// web-2 ${place.git('rev-parse', 'team/prices~')}`,
  );
  expect(place.git('rev-parse', 'main')).toBe(main);
  expect(existsSync(place.path('packages/cart/tax.js'))).toBe(false);
  expect(place.git('status', '--porcelain')).toBe('');
  expect(place.git('branch')).toBe('* main\n  team/prices');
  expect(place.git('worktree', 'list').split('\n')).toHaveLength(1);
}, 300_000);
