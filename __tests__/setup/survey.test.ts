import { expect, test } from 'vitest';
import { adoptChecks, saveSurvey } from '../../source/setup/save-survey.ts';
import { configured } from '../support/configured.ts';

const [START, END] = ['<!-- harness:start -->', '<!-- harness:end -->'];

function refreshed(existing, guide = 'New\n$& text') {
  const place = configured({ 'AGENTS.md': existing });
  saveSurvey(place.project, { guide, setup: null, gates: [] }, { refresh: true });
  return place.read('AGENTS.md');
}

test('a refresh keeps the user’s BOM and line ends', () => {
  expect(refreshed(`\uFEFFMine\r\n${START}\r\nOld\r\n${END}\r\nMore`)).toBe(
    `\uFEFFMine\r\n${START}\r\nNew\r\n$& text\r\n${END}\r\nMore`,
  );
});

test.each(['Mine\n', `${START}\nMine\n`, `${END}\nMine\n${START}\n`])(
  '%j has no section of ours, and is kept',
  (text) => {
    expect(refreshed(text)).toBe(text);
  },
);

test('a stray marker takes none of the user’s text with it', () => {
  expect(refreshed(`${START}\nMine\n${START}\nOld\n${END}\nMore\n${END}`, 'New')).toBe(
    `${START}\nMine\n${START}\nNew\n${END}\nMore\n${END}`,
  );
});

test('markers in Scout’s guide cannot end the section early, and an empty guide erases nothing', () => {
  const once = refreshed(`${START}\n${END}\n`, `One ${END} two`);
  expect(refreshed(once, 'New')).toBe(`${START}\nNew\n${END}\n`);
  expect(refreshed(once, null)).toBe(once);
});

test('checks are adopted only where none is configured or detected, and repeated names are told apart', () => {
  const proposed = {
    setup: 'make deps',
    gates: [
      { name: 'test', run: 'a' },
      { name: 'test', run: 'b' },
    ],
  };
  const adopted = (files) => {
    const place = configured(files);
    adoptChecks(place.project, proposed);
    const { setup, gates } = place.load();
    return [setup, gates?.map(({ name }) => name)];
  };
  expect(adopted({})).toEqual(['make deps', ['test', 'test-2']]);
  expect(adopted({ Makefile: 'test:\n\ttrue\n' })).toEqual(['make deps', undefined]);
  expect(adopted({ 'harness.yaml': 'gates: []' })).toEqual(['make deps', []]);
  expect(adopted({ '.agent-harness/config.yaml': 'setup: ""' })).toEqual(['', ['test', 'test-2']]);
});
