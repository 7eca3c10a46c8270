import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { shop, UNTESTED } from '../support/shop.ts';
import { KEY } from '../support/terminal.ts';
import { mount } from './support.tsx';

const script = {
  peter: (_, { allMet }) => ({
    summary: 'Fine.',
    criteria: allMet,
    findings: [{ severity: 'minor', title: 'Name the constant', path: 'test/price.test.js:4' }],
  }),
  amy: () => ({ summary: 'It works.', observations: ['A count of -1 has a price.'] }),
};

test('the desk lists the worst first, shows each in place, takes a comment and a question, and remembers', async () => {
  const place = shop([UNTESTED], { script, config: { proof: { mode: 'record' } } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  const { hit, press, shows, asked, app } = await mount(place, { ask: async (key, text) => `On ${key}, ${text}` });
  await shows(
    /Needs your eyes[\s\S]*▸! a Not shown[\s\S]*! a Untested: price\.js:4[\s\S]*✓ a Feature a +untested +1\/1/,
  );

  await press('j');
  await hit(KEY.enter, /▸ 4 ! \+ exports\.isBulk[^\n]*\n│ +│ No test's assertion noticed/);
  await hit('Q', 'Ask about src/price.js:4');
  await hit(`Why?${KEY.enter}`, /You: Why\?.*\n.*Lucy: On \S*a, src\/price\.js:4: Why\?/);
  await press('j', 'k');
  await hit('c', /Comment on src\/price\.js:4[\s\S]*a has landed/);
  await press('Test it', KEY.enter);
  await expect
    .poll(() => asked)
    .toMatchObject([
      { type: 'comment', text: 'Test it', at: { path: 'src/price.js', line: 4 } },
      { sequel: 'follow_up' },
    ]);

  // Peter's finding is about a line that the change did not touch.
  await press('G', 'k');
  await hit(KEY.enter, /▸ 4 +test\('ten cost 100'[^\n]*\n│ +│ Peter, minor: Name the constant/);
  await hit('.', /▸\? A count of -1[\s\S]*✓ a Finding: Name the constant/);
  await hit('c', '❯ Fix this: A count of -1 has a price.');
  expect(app.state.deskMemory.seen).toHaveLength(1);

  const next = await mount(place);
  await next.hit('G', '▸✓ a Finding');
  await next.hit('.', '▸? a Finding');
});

test('a reading is a card that one key answers, and never a paste or a key at a card that is out of sight', async () => {
  const peter = (_, { allMet }) => ({
    criteria: allMet,
    readings: [{ index: 1, example: '$55, less a coupon', does: 'ships free', could_mean: 'pays' }],
  });
  const place = project({ script: { peter } });
  await place.expectExit(0, 'code');
  const { hit, press, shows, resize, asked } = await mount(place);
  const card = /less a coupon[\s\S]*Now: ships free[\s\S]*Or: {2}pays[\s\S]*\. yes, as it is +c no, the other/;
  await shows(card);
  await hit('d', /▸│ Is this what you meant\? \$55/);
  await hit(KEY.escape, card);
  await hit('cat', 'taken for a paste');
  await press('c', '.');
  await resize(50, 24);
  await hit('c', card);
  expect(asked).toMatchObject([false, true].map((isMeant) => ({ type: 'meant', number: 1, isMeant })));
});

test('once all is seen the desk folds away, and Enter goes back to its usual meaning', async () => {
  const place = project({ script: { amy: script.amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  const { hit } = await mount(place);
  await hit('.', /Needs your eyes ─+ all seen ─╮.*\n╰/);
  await hit(KEY.enter, 'What do you want to build?');
  await hit(KEY.escape, 'The run has finished ─');
  await hit('w', '▸✓ A count of -1');
});

test('at 80 by 24 the desk takes the rows that a short board leaves empty', async () => {
  const amy = () => ({ observations: Array.from({ length: 8 }, (_, index) => `Remark ${index + 1}`) });
  const place = project({ features: ['a', 'b'], script: { amy } });
  await place.expectExit(0, 'run', '--no-checkpoint');
  const { resize, shows } = await mount(place);
  await resize(80, 24);
  await shows(/(Remark \d.*\n.*){7}\n.*Board.*\n.*a Feature a.*\n.*b Feature b.*\n╰.*\n.*Budget.*\n.*\n.*cost unknown/);
});

test('P shows the pull request and where it goes, and pushes only after a yes', async () => {
  const place = project();
  await place.expectExit(0, 'code');
  const opened = [];
  const { hit, shows } = await mount(place, {
    previewPullRequest: async () => ({ destination: 'It goes to me/shop.', title: 'Feature a', body: 'The body.' }),
    openPullRequest: async () => ({ number: opened.push(1), url: 'https://example.com/1' }),
  });
  await shows('T run the test phase  P open a pull request');
  await hit('P', /The body\.[\s\S]*It goes to me\/shop\./);
  await hit('n', 'Board');
  expect(opened).toEqual([]);
  await hit('P', 'Open this pull request?');
  await hit('y', 'Opened pull request #1: https://example.com/1');
});

test('a key that comes just as the diff appears is not lost', async () => {
  const place = project();
  await place.expectExit(0, 'code');
  const { hit, pressOnSight } = await mount(place);
  pressOnSight('round 1', 'G');
  await hit('d', /▸ 1 \+ round 1/);
});
