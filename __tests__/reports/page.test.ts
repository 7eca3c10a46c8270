import { expect, test } from 'vitest';
import { newAttempt } from '../../source/model/attempt.ts';
import { embedPictures } from '../../source/reports/page/checks.ts';
import { prose } from '../../source/reports/page/markup.ts';
import { reportPage } from '../../source/reports/page/page.ts';

const attempt = (id, more) => ({ ...newAttempt({ key: id, id, title: `Title ${id}`, sprint: 's' }, 0), ...more });

test('of very many features, those that need a look keep their place, and the rest are counted', async () => {
  const features = Array.from({ length: 250 }, (_, number) =>
    attempt(`n${number}`, number === 3 && { stage: 'blocked' }),
  );
  const page = await reportPage(
    { name: 'Shop', sprints: ['s'], features, run: null, criteria: { n3: ['It adds up'] }, billing: {} },
    {},
  );
  expect(page.match(/<article/g)).toHaveLength(100);
  expect(page).toMatch(/no room for 150 more features.*<h2>Title n3<.*It adds up.*not checked.*<h2>Title n249</s);
});

test('a picture past the room for all of them is named, and not embedded', () => {
  const embed = embedPictures(() => ({ type: 'image/png', bytes: Buffer.alloc(11 * 1024 * 1024) }));
  expect(embed('one.png', 'One').source.slice(0, 200)).toContain('data:image/png');
  expect(embed('two.png', 'Two').source).toContain('no room for the picture <code>two.png');
});

test('quoted code keeps backticks of its own', () => {
  expect(prose('When `log(`a`);` was removed.')[1].source).toBe('<code>log(`a`);</code>');
});
