import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/scratch.ts';

/** A copy of the build that has never run. */
function install() {
  const place = scratch({ 'package.json': { type: 'module' } });
  const [dist, bytecode] = [place.path('dist'), place.path('dist/bytecode')];
  cpSync(dirname(CLI), dist, { recursive: true, filter: (path) => path !== join(dirname(CLI), 'bytecode') });
  const options = { cwd: place.root, env: place.env, extendEnv: false };
  return {
    dist,
    bytecode,
    saved: () => readdirSync(bytecode).map((name) => join(bytecode, name)),
    help: () => execaSync(process.execPath, [join(dist, 'cli.js'), '--help'], options).stdout,
  };
}

test('the first start keeps its bytecode, and the next writes none', () => {
  const { help, saved } = install();
  const stamps = () => saved().map((file) => [file, statSync(file).ino]);
  const [first, kept] = [help(), stamps()];
  expect(kept).not.toEqual([]);
  expect([help(), stamps()]).toEqual([first, kept]);
});

test('a changed chunk is never run from its old bytecode, even at the same length', () => {
  const { help, dist } = install();
  expect(help()).toContain('Pause after this turn');
  const main = join(dist, 'main.js');
  writeFileSync(main, readFileSync(main, 'utf8').replace('Pause after this turn', 'Pause after that turn'));
  expect(help()).toContain('Pause after that turn');
});

test('it starts with bytecode that is cut short, and where none can be kept', () => {
  const [cut, closed] = [install(), install()];
  const expected = cut.help();
  for (const file of cut.saved()) truncateSync(file, 100);
  writeFileSync(closed.bytecode, '');
  expect([cut.help(), closed.help()]).toEqual([expected, expected]);
});
