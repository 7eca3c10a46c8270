import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../../source/tui/keys.ts';

test('no key does two things', () => {
  const keys = Object.values(KEYS).flatMap((group) => Object.values(group).flatMap((binding) => binding.keys));
  expect(keys).toEqual([...new Set(keys)]);
});

test('the table in docs/tui.md is the key data', () => {
  const rows = Object.entries(KEYS).flatMap(([heading, group]) =>
    Object.values(group).map(
      ({ keys, does }, index) => `| ${index === 0 ? `${heading} ` : ''}| \`${keys.join('` `')}\` | ${does} |`,
    ),
  );
  const [, section] = readFileSync(join(import.meta.dirname, '../../docs/tui.md'), 'utf8').split('## Keys\n\n');
  expect(section.split('\n\n')[0].replace(/ +/g, ' ').split('\n').slice(2)).toEqual(rows);
});
