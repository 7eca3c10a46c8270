import { expect, test } from 'vitest';
import { clip } from '../../source/text/printable.ts';

test('a cut takes the word that it broke with it', () => {
  expect(clip('key: dummy-deploy-token, then {"key":"dummy-deploy-token"} ok', 24)).toBe(
    'key: \n[… 51 characters left out …]\n"} ok',
  );
});

test('text with no spaces between its words keeps both ends', () => {
  expect(clip('账'.repeat(10), 4)).toBe('账账\n[… 6 characters left out …]\n账账');
});
