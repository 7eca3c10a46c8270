import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FileFollower, stampOf } from '../../source/storage/follow-file.ts';
import { scratch } from '../support/scratch.ts';

function follow() {
  const file = scratch().path('log');
  const follower = new FileFollower(file);
  const read = () => {
    const lines = [];
    follower.readNewLines((line) => lines.push(line));
    return lines;
  };
  return { file, read };
}

test('a follower gives each whole line once, and starts again on a file that is replaced or cut short', () => {
  const { file, read } = follow();
  expect(read()).toEqual([]);
  writeFileSync(file, 'one\ntw');
  expect(read()).toEqual(['one']);
  appendFileSync(file, 'o\n');
  expect(read()).toEqual(['two']);
  writeFileSync(`${file}.new`, 'a longer third\n');
  renameSync(`${file}.new`, file);
  expect(read()).toEqual(['a longer third']);
  writeFileSync(file, 'cut\n');
  expect(read()).toEqual(['cut']);
});

test('a runaway line is not held whole, and the lines after it still come', () => {
  const { file, read } = follow();
  writeFileSync(file, `${'x'.repeat(16 * 1024 * 1024)}end\nnext\n`);
  expect(read().map((line) => line.slice(0, 10))).toEqual(['end', 'next']);
});

test('a stamp holds until the file is created or written', () => {
  const { file } = follow();
  const stamps = [stampOf([file])];
  for (const text of ['a', 'b']) {
    appendFileSync(file, text);
    stamps.push(stampOf([file]), stampOf([file]));
  }
  expect(new Set(stamps).size).toBe(3);
});
