import { existsSync, readdirSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { recordedRun } from '../support/recorded-run.ts';

const TRANSCRIPTS = '.agent-harness/transcripts';
const LONG_AGO = new Date('2001-01-01');

const transcripts = (place) => readdirSync(place.path(TRANSCRIPTS)).filter((name) => name.endsWith('.jsonl'));

function age(place) {
  for (const name of transcripts(place)) utimesSync(place.path(join(TRANSCRIPTS, name)), LONG_AGO, LONG_AGO);
}

test("the release's transcripts are never pruned or changed", async () => {
  const place = recordedRun('version-1');
  const contents = () => transcripts(place).map((name) => place.read(join(TRANSCRIPTS, name)));
  const before = contents();
  age(place);
  place.env.HARNESS__KEEP__MEGABYTES = '0.000001';
  await place.expectExit(0, 'retry', 's1-feat-003');
  await place.expectExit(0, 'resume', '--no-checkpoint');
  expect(before.length).toBeGreaterThan(0);
  expect(contents()).toEqual(before);
});

test('a lane that a killed shell left is pruned, unless it holds edits', async () => {
  const lucy = () => ({ outcome: 'blocked', summary: 'No', notes: '' });
  const place = project({ features: ['a', 'b'], script: { lucy }, config: { keep: { megabytes: 0.000001 } } });
  await place.harness('code');
  const shell = join(place.base, 'shell');
  writeFileSync(shell, '#!/bin/sh\n[ $HARNESS_FEATURE = a ] || echo mine > mine.txt\nkill -9 $PPID\n', { mode: 0o755 });
  place.env.SHELL = shell;
  place.setScript({});
  for (const id of ['a', 'b']) for (const command of ['open', 'retry']) await place.harness(command, id);
  const lanes = dirname(place.turns('lucy')[0].cwd);
  expect(readdirSync(lanes).filter((name) => name.startsWith('for-'))).toHaveLength(2);

  await place.expectExit(0, 'code');
  const left = readdirSync(lanes).filter((name) => name.startsWith('for-'));
  expect(left.map((name) => existsSync(join(lanes, name, 'mine.txt')))).toEqual([true]);
});

test('a new file over 50 MB goes back to Lucy by name and is never stored, while an old one may be moved', async () => {
  const place = project({
    script: {
      lucy({ round }, { sh, write }) {
        if (round === 1) sh('git mv old.bin moved.bin');
        if (round === 1) write('new data.bin', Buffer.alloc(60_000_000));
        if (round === 3) sh('git rm -f "new data.bin"');
      },
    },
  });
  place.write({ 'old.bin': '' });
  truncateSync(place.path('old.bin'), 51 * 2 ** 20);
  place.commit();
  await place.expectExit(0, 'code');
  const refusals = place.turns('lucy').map(({ prompt }) => prompt.match(/\w[\w ]*\.bin(?= is over the limit)/g));
  expect(refusals).toEqual([null, ['new data.bin'], ['new data.bin']]);
  expect(place.git('ls-files', '*.bin')).toBe('moved.bin');
  const sizes = place.git('cat-file', '--batch-all-objects', '--batch-check=%(objectsize)').split('\n').map(Number);
  expect(Math.max(...sizes)).toBe(51 * 2 ** 20);
});
