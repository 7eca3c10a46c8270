import { expect, test } from 'vitest';
import { FORGES, hosted } from './support.ts';

const script = {
  async lucy({ prompt }, { write, read, mark, until }) {
    const done = (summary, reply = summary) => ({ outcome: 'done', summary, replies: [{ comment: 1, text: reply }] });
    if (prompt.includes('conflict markers')) write('prices.txt', 'apple 4\npear 5\n');
    else if (prompt.includes('Why two')) return done('Answered', 'The issue asks for two.');
    else if (prompt.includes('Add a plum')) {
      mark('at work');
      await until('pushed');
      write('plum.txt', 'plum 1\n');
    } else if (prompt.includes('Pears cost five')) write('prices.txt', read('prices.txt').replace('pear 3', 'pear 5'));
    else if (prompt.includes('missing unit')) write('units.txt', 'euro\n');
    else write('prices.txt', 'apple 2\npear 3\n');
    return done('Set the prices', 'Pears are five now.');
  },
};

test.for(Object.keys(FORGES))(
  'on %s, an issue becomes a pull request that is followed to its merge',
  { timeout: 900_000 },
  async (kind) => {
    const { place, forge } = await hosted(kind, { features: null, script, files: { 'prices.txt': 'apple 1\n' } });
    const { colleague, maintainer } = forge;
    const start = place.git('rev-parse', 'HEAD');
    const file = (commit, path) => place.git('show', `${commit}:${path}`);
    const issue = await colleague.openIssue({
      title: 'Price the fruit',
      body: '- [ ] Apples cost two\n- [ ] Pears have a price',
    });

    const pull = await place.propose('--issue', String(issue));
    expect(pull).toMatchObject({ title: 'Price the fruit', draft: false, base: 'main' });
    expect(pull.body).toMatch(
      new RegExp(`^Closes #${issue}\n.*Apples cost two.*Pears have a price.*test.*260 tokens`, 's'),
    );
    const [id, first] = [`issue-${issue}`, await place.tip(pull)];
    expect(await place.receipt(id)).toMatchObject({
      status: 'in_progress',
      verdict: 'verified',
      pull_request: { number: pull.number, url: expect.stringContaining(`/${pull.number}`), state: 'open' },
    });
    expect(await place.follow()).toContain('has no checks yet');

    await maintainer.status(first, { name: 'lint', state: 'failure', description: 'missing unit' });
    await place.follow();
    const fixed = await place.tip(pull);
    expect(file(fixed, 'units.txt')).toBe('euro');
    expect(place.turns().map(({ persona }) => persona)).toEqual(['lucy', 'peter', 'lucy', 'peter']);
    await maintainer.status(fixed, { name: 'lint', state: 'success' });

    await colleague.review(pull.number, { lines: [{ path: 'prices.txt', line: 2, body: 'Pears cost five' }] });
    expect(await place.follow()).toContain('is green');
    const reviewed = await place.tip(pull);
    expect(place.turns('lucy').at(-1).prompt).toContain('prices.txt:2');
    expect(file(reviewed, 'prices.txt')).toBe('apple 2\npear 5');
    expect(await place.replies(pull)).toMatchObject([
      { body: expect.stringMatching(`Pears are five now[^]*${reviewed}`) },
    ]);

    await colleague.comment(pull.number, 'Why two?');
    await place.follow();
    expect(await place.tip(pull)).toBe(reviewed);
    expect(place.turns()).toHaveLength(7);
    expect((await place.replies(pull))[1].body).toMatch(/The issue asks for two\..*No code was changed/s);

    const theirs = await colleague.push('main', { 'prices.txt': 'apple 4\n', 'other.txt': 'theirs\n' });
    await place.follow();
    const merged = await place.tip(pull);
    expect(place.git('log', '-1', '--format=%P', merged)).toBe(`${reviewed} ${theirs}`);
    expect([file(merged, 'prices.txt'), file(merged, 'other.txt')]).toEqual(['apple 4\npear 5', 'theirs']);

    await colleague.comment(pull.number, 'Add a plum');
    const following = place.start('follow', '--once');
    await place.reached('at work');
    const onOurs = await colleague.push(pull.branch, { 'cherry.txt': 'cherry 9\n' });
    place.release('pushed');
    expect((await following).exitCode).toBe(0);
    const last = await place.tip(pull);
    expect(place.git('log', '-1', '--format=%P', last)).toBe(onOurs);
    expect(place.journal().findLast(({ gates }) => gates).gates[0].tree).toBe(place.git('rev-parse', `${last}^{tree}`));

    await maintainer.merge(pull.number);
    expect(await place.follow()).toContain('was merged');
    await expect.poll(() => forge.issueState(issue)).toBe('closed');
    expect(await place.receipt(id)).toMatchObject({ status: 'completed', pull_request: { state: 'merged' } });
    expect(await place.status()).toMatchObject({
      features: { completed: 1 },
      pull_requests: [{ state: 'merged', features: [id] }],
    });
    expect(await place.replies(pull)).toHaveLength(3);
    expect((await forge.pullRequests()).map(({ body }) => body.match(/### Then/g).length)).toEqual([4]);
    expect([place.git('rev-parse', 'HEAD'), place.git('status', '--porcelain'), place.git('branch')]).toEqual([
      start,
      '',
      '* main',
    ]);
  },
);
