// The default reporter of node:test from Node 23. Before that it is TAP. Node cannot safely be asked for another
// through the environment: it refuses to start if the command names a reporter too.

import { failureFrom, loadFailure } from './javascript.ts';
import { countIn, type Reader, sections } from './test-results.ts';

const RESULT = /^( *)([▶✔✖]) (.*?)(?: \([\d.]+ms\))?$/;

export const readNodeSpec: Reader = (text) => {
  if (!/^ℹ duration_ms |^Failed tests:\n\n✖ /m.test(text)) return null;
  const failed = failedInTree(text);
  const lists = sections(text, /^(?:✖ failing tests|Failed tests):$/gm, /^(?![✖⚠]|test at )\S/m);
  const entries = lists.flatMap(({ body }) =>
    sections(body, /^(?:test at (.+):\d+:\d+\n)?([✖⚠]) (.*?)(?: \([\d.]+ms\)( # .*)?)?$/gm, /^\S/m),
  );
  const failures = entries.flatMap(({ heading: [file, mark, title = '', directive], body }) => {
    if (mark !== '✖' || directive) return [];
    const position = failed.findIndex((test) => test.title === title);
    const [test] = position < 0 ? [] : failed.splice(position, 1);
    if (body.trim() === "'test failed'") return loadFailure(file ?? title, test?.printed || 'The file failed.');
    return failureFrom(test?.name ?? title, file ?? null, body);
  });
  return { passed: countIn(text, /^ℹ pass (\d+)$/gm), failures };
};

/** Only the tree above the list of failures has the suites' names, and what a file printed as it died. */
function failedInTree(text: string): { title: string; name: string; printed: string }[] {
  const failed = [];
  const suites: string[] = [];
  let printed = '';
  for (const line of text.split('\n')) {
    const [, indent, mark, title = ''] = RESULT.exec(line) ?? [];
    if (indent === undefined) {
      printed += `${line}\n`;
      continue;
    }
    const depth = Math.floor(indent.length / 2);
    if (mark === '▶') suites[depth] = title;
    if (mark === '✖') failed.push({ title, name: [...suites.slice(0, depth), title].join(' > '), printed });
    printed = '';
  }
  return failed;
}
