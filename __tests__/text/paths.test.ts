import { expect, test } from 'vitest';
import { foldersAbove, foldersUpToTop, withHome, withTilde } from '../../source/text/paths.ts';

test('the folders above a path come nearest first, and end at the root or at the start of a relative path', () => {
  expect(foldersAbove('/a/b/c')).toEqual(['/a/b', '/a', '/']);
  expect(foldersAbove('a/b.rs')).toEqual(['a', '.']);
  expect(foldersAbove('/')).toEqual([]);
});

test('the way up ends at the nearest repository, and is empty outside any', () => {
  const exists = (path: string) => ['/a/.git', '/a/b/.git'].includes(path);
  expect(foldersUpToTop('/a/b/c', exists)).toEqual(['/a/b/c', '/a/b']);
  expect(foldersUpToTop('/a/b', exists)).toEqual(['/a/b']);
  expect(foldersUpToTop('/other/c', exists)).toEqual([]);
});

test('a tilde stands only for the whole home folder', () => {
  expect(['~', '~/a', '~other/a'].map((path) => withHome(path, '/h/me'))).toEqual(['/h/me', '/h/me/a', '~other/a']);
  expect(['/h/me', '/h/me/a', '/h/meg'].map((path) => withTilde(path, '/h/me'))).toEqual(['~', '~/a', '/h/meg']);
});
