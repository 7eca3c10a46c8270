import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../../source/tui/keys.ts';

test('no key does two things', () => {
  const keys = Object.values(KEYS).flatMap((group) => Object.values(group).flatMap((binding) => binding.keys));
  expect(keys).toEqual([...new Set(keys)]);
});

test('the table in docs/tui.md is current; `vitest -u` writes it', async () => {
  const rows = Object.entries(KEYS).flatMap(([heading, group]) =>
    Object.values(group).map(
      ({ keys, does }, index) => `| ${index === 0 ? heading : ''} | \`${keys.join('` `')}\` | ${does} |\n`,
    ),
  );
  const file = join(import.meta.dirname, '../../docs/tui.md');
  const head = '| | Key | Does |\n|---|---|---|\n';
  const [before, after] = readFileSync(file, 'utf8').split(head);
  await expect(before + head + rows.join('') + after.replace(/^(\|.*\n)*/, '')).toMatchFileSnapshot(file);
});
