import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import { renderToString } from 'ink';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { printable } from '../../source/text/printable.ts';
import { inputRouter } from '../../source/tui/input/router.ts';
import { KEYS } from '../../source/tui/keys.ts';
import { Screen } from '../../source/tui/screen.tsx';
import { project } from '../support/project.ts';
import { openApp } from './support.tsx';

const keys = Object.values(KEYS).flatMap((group) => Object.values(group).flatMap((binding) => binding.keys));
const steps = fc.record({
  key: fc.constantFrom(...keys, 'Esc', 'Esc', 'Enter', '表'),
  size: fc.record({ width: fc.integer({ min: 40, max: 170 }), height: fc.integer({ min: 10, max: 40 }) }),
  alive: fc.boolean(),
});

test.for(['code', 'plan'])('after any keys at a %s checkpoint, the frame fills any screen exactly', async (phase) => {
  const features = ['a', { id: '长'.repeat(30), title: '表🎉 '.repeat(90), dependencies: ['a'] }, 'c'];
  const place = project({ features, config: { checkpoints: 'feature' } });
  await place.expectExit(3, ...(phase === 'code' ? ['code'] : ['plan', 'An idea']));
  const { app } = await openApp(place);
  const route = inputRouter(app);

  for (const { key, size, alive } of fc.sample(steps, { seed: 1, numRuns: 300 })) {
    app.terminal.size = size;
    app.data.setState({ alive });
    route({ type: 'key', key });
    await settle();
    const rows = printable(renderToString(<Screen scene={app.scene} />, { columns: size.width })).split('\n');
    const boxed = rows.filter((row) => /^[╭│╰]/.test(row));
    expect(rows, key).toHaveLength(size.height);
    expect(new Set([size.width, ...boxed.map((row) => stringWidth(row))]), rows.join('\n')).toEqual(
      new Set([size.width]),
    );
    expect(app.scene.notice?.text ?? '').not.toMatch(/undefined|not a function|Invalid/);
  }
});
