// The fast path for pytest. A plugin tries the breaks in forks of the control's own process.

import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import { z } from 'zod';
import { pythonKind } from '../checks/results/python.ts';
import { groupBy } from '../model/group-by.ts';
import { packageFile } from '../package-files.ts';
import type { BreakResult, FastPath } from './fast-paths.ts';
import { python } from './languages/python.ts';
import { RUNTIME_FILE } from './languages/python-tracing.ts';
import { judgeIn } from './run-tests.ts';
import { LOWEST_LIMIT } from './trace.ts';

const FAILURE = z.object({
  name: z.string(),
  file: z.string(),
  message: z.string(),
  frames: z.array(z.object({ path: z.string(), line: z.number() })),
  /** The plugin took it for a test's assertion, and ran no more tests. */
  isLast: z.boolean(),
});
const ANSWER = z.object({ id: z.number(), outcome: z.enum(['crash', 'unnoticed']), failures: z.array(FAILURE) });
const REACHED = z.object({ reached: z.array(z.number()) });

export const pytest: FastPath = {
  name: 'pytest',
  join({ directory, folder, files, breaks, newTests, seconds, usualSeconds }) {
    const ids = new Set(
      files.flatMap((file) => (file.code.language === python ? file.breaks.map(({ id }) => id) : [])),
    );
    if (ids.size === 0) return null;
    const plugins = join(folder, 'python');
    cpSync(packageFile('source/proof/python'), plugins, { recursive: true });
    const request = {
      directory,
      folder,
      runtime: join(directory, RUNTIME_FILE),
      breaks: breaks.map(({ id }) => id).filter((id) => ids.has(id)),
      newTests: newTests.map(({ name }) => name),
      limit: LOWEST_LIMIT,
      deadline: Date.now() / 1000 + usualSeconds + seconds,
    };
    writeFileSync(join(plugins, 'request.json'), JSON.stringify(request));
    return {
      adjust: ({ run, env }) => ({
        // A command that sets the path itself would hide the plugin.
        run: run.replace(/(?<=^|[\s;&(])PYTHONPATH=/g, (name) => `${name}${quote([plugins])}${delimiter}`),
        env: {
          ...env,
          PYTHONPATH: [env.PYTHONPATH, plugins].filter(Boolean).join(delimiter),
          PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ''} -p harness_pytest`,
        },
      }),
      finish: async () => readAnswers(folder, directory),
    };
  },
};

/** Each pytest of a gate and each worker of xdist answers for its own tests, so all that reached a break must agree. */
function readAnswers(folder: string, directory: string): Map<number, BreakResult> {
  const judge = judgeIn(directory);
  const given = readdirSync(folder)
    .filter((name) => name.startsWith('answers-pytest-'))
    .flatMap((name) => {
      const [first, ...rest] = readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1);
      const answers = groupBy(
        rest.map((line) => ANSWER.parse(JSON.parse(line))),
        ({ id }) => id,
      );
      return REACHED.parse(JSON.parse(first ?? '')).reached.map((id) => ({ id, answer: answers.get(id)?.[0] }));
    });
  const results = new Map<number, BreakResult>();
  for (const [id, group] of groupBy(given, ({ id }) => id)) {
    const failures = group
      .flatMap(({ answer }) => answer?.failures ?? [])
      .map((failure) => judge({ ...failure, kind: pythonKind(failure.message) }));
    if (failures.some(({ kind }) => kind === 'assertion')) results.set(id, { outcome: 'assertion', failures });
    else if (group.some(({ answer }) => !answer || answer.failures.some(({ isLast }) => isLast))) continue;
    else if (group.some(({ answer }) => answer?.outcome === 'crash')) results.set(id, { outcome: 'crash', failures });
    else results.set(id, { outcome: 'unnoticed' });
  }
  return results;
}
