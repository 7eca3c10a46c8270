// The output of `deno test`, with its `pretty` or `dot` reporter.

import { failureFrom, loadFailure } from './javascript.ts';
import { countIn, type Reader, sections } from './test-results.ts';

const SUMMARY = /^(?:ok|FAILED) \| (\d+) passed.* \| \d+ failed/gm;
const FAILURE = /^(?:(.+) => (\S.*):\d+:\d+|(\S.*) \(uncaught error\))\nerror: /gm;

export const readDenoTest: Reader = (text) => {
  if (text.search(SUMMARY) < 0) return null;
  const lists = sections(text, /^ ERRORS *$/gm, /^ FAILURES *$/m);
  const failures = lists
    .flatMap(({ body }) => sections(body, FAILURE))
    .map(({ heading: [name = '', file = '', unloaded], body }) => {
      if (unloaded !== undefined) return loadFailure(unloaded, body);
      // A step of `describe` and `it` is placed in the library that made it.
      return failureFrom(name.replaceAll(' ... ', ' > '), /^\w+:|node_modules/.test(file) ? null : file, body);
    });
  // A test with steps counts as one, and fails with any of them.
  const steps = countIn(text, /^FAILED \| 0 passed \((\d+) steps?\)/gm);
  return { passed: countIn(text, SUMMARY) + steps, failures };
};
