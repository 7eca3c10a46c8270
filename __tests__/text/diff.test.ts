import { expect, test } from 'vitest';
import { numberLines } from '../../source/text/diff.ts';

test("each line of the new files gets its number, and git's own lines get none", () => {
  const numbered = [
    ...[
      'diff --git a/a b/a',
      '--- a/a',
      '+++ b/a',
      '@@ -8,3 +9,3 @@ function a',
      '9  kept',
      '-gone',
      '10 +++ new\rline',
    ],
    ...['11  ', '@@ -40 +41 @@', '-old', '41 +new', '\\ No newline at end of file'],
    ...['diff --git a/b b/b', '--- /dev/null', '+++ b/b', '@@ -0,0 +1 @@', '1 +first', ''],
  ];
  const patch = numbered.map((line) => line.replace(/^\d+ /, '')).join('\n');
  expect(numberLines(patch)).toBe(numbered.join('\n'));
});
