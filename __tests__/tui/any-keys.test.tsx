import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { KEYS } from '../../source/tui/keys.ts';
import { project } from '../support/project.ts';
import { KEY } from '../support/terminal.ts';
import { mount } from './support.tsx';

/** These leave the screen, or lend it to another program. */
const LEAVING = ['x', 'q', 'e', '!'];
const letters = Object.values(KEYS)
  .flatMap((group) => Object.values(group).flatMap((binding) => binding.keys))
  .filter((key) => /^[!-~]$/.test(key) && !LEAVING.includes(key));
const { enter, escape: esc, tab, up, down, pageDown } = KEY;
const steps = fc.record({
  keys: fc.array(fc.constantFrom(...letters, ...Array(8).fill(esc), enter, enter, tab, tab, up, down, pageDown, '表'), {
    minLength: 3,
    maxLength: 3,
  }),
  width: fc.oneof(
    { arbitrary: fc.integer({ min: 24, max: 170 }), weight: 4 },
    { arbitrary: fc.integer({ min: 1, max: 23 }), weight: 1 },
  ),
  height: fc.integer({ min: 1, max: 40 }),
  alive: fc.boolean(),
});

const STARTS = {
  'a feature checkpoint': [3, 'code'],
  'a plan checkpoint': [3, 'plan', 'An idea'],
  'the desk': [0, 'run', '--no-checkpoint'],
};

test.for(Object.keys(STARTS))('after any keys at %s, the frame fits any screen exactly', async (start) => {
  const features = ['a', { id: '长'.repeat(30), title: '表🎉 '.repeat(90), dependencies: ['a'] }];
  const amy = () => ({ summary: 'It works.', observations: ['表🎉 '.repeat(90)] });
  const place = project({ features, config: { checkpoints: 'feature' }, script: { amy } });
  await place.expectExit(...STARTS[start]);
  const controls = {
    ask: async () => 'An answer.',
    previewPullRequest: async () => ({ url: 'a link' }),
    showPage: async () => ({ file: 'a file', isOpened: false }),
  };
  const { app, press, resize, screen } = await mount(place, controls);

  for (const { keys, width, height, alive } of fc.sample(steps, { seed: 1, numRuns: 60 })) {
    app.set({ alive });
    await press(...keys);
    await resize(width, height);
    const crooked = () =>
      screen()
        .split('\n')
        .filter((row) => (width >= 24 && /^[╭│╰]/.test(row) ? stringWidth(row) !== width : stringWidth(row) > width));
    await expect.poll(crooked, { interval: 1, timeout: 5000, message: `${keys} ${width}x${height}` }).toEqual([]);
    expect(app.state.notice?.text ?? '').not.toMatch(/undefined|not a function|Invalid/);
  }
});
