// The fast path of `go test`, which starts each package's test binary through the program that -exec names.

import { basename, delimiter, dirname } from 'node:path';
import { goFlagsIn } from '../checks/result-caches.ts';
import { readGoTest } from '../checks/results/go.ts';
import { fastPathOf } from './test-binaries.ts';

/** These name files of one run of `go test`. */
const WRITES_A_REPORT = /^-test\.(\w*profile|gocoverdir|testlogfile|outputdir|trace)=/;
/** A quicker binary runs on past a failure, since a new test among those that fail saves a whole run later. */
const SLOW_SECONDS = 0.1;

export const goTest = fastPathOf({
  name: 'go',
  pattern: '*.test',
  isTemporary: true,

  through(recorder, { breaks }) {
    if (!breaks.some(({ path }) => path.endsWith('.go'))) return null;
    return ({ run, env }) => {
      const flags = goFlagsIn(env) ?? '';
      if (/(^|\s)--?exec=/.test(flags)) return { run, env };
      // GOFLAGS cannot hold a path with a space in it.
      const PATH = [env.PATH ?? [], dirname(recorder)].flat().join(delimiter);
      return { run, env: { ...env, PATH, GOFLAGS: `${flags} -exec=${basename(recorder)}` } };
    };
  },

  argsAgain: (args, seconds) => [
    ...(seconds > SLOW_SECONDS ? ['-test.failfast'] : []),
    // Under -json the binary would mark its lines for another program to read.
    ...args
      .filter((arg) => !WRITES_A_REPORT.test(arg))
      .map((arg) => (arg === '-test.v=test2json' ? '-test.v=true' : arg)),
  ],

  // `go test` would add the last line.
  failuresIn: (output, binary) => readGoTest(`${output}\nFAIL\t${basename(binary, '.test')}\n`)?.failures ?? [],
});
