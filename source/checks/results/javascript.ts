// Jest, Vitest and Mocha, and what every JavaScript runner shares: the shape of an error.

import { z } from 'zod';
import { countIn, dedent, type Failure, placesIn, type Reader, type SourceLine, sections } from './test-results.ts';

export const ASSERTION =
  /^\w*Assertion\w*|^(Error: )?(expect[(.]|assert[(.]|Snapshot `|expected |promise (resolved|rejected) )|\bERR_ASSERTION\b/;
const FRAME_LINE = /^\s*(at|❯) \S/;

/** Reads the frames of V8, `at f (path:1:2)`, and of Vitest, `❯ f path:1:2`. */
export function framesOf(stack: string): SourceLine[] {
  const frames = stack.split('\n').filter((line) => FRAME_LINE.test(line));
  const bare = frames.map((line) => line.replace(/^\s*(at (async )?|❯ (\S+ )?)([^(/]* \()?/, ''));
  return placesIn(bare.join('\n'), /^(.+?)(?:\?.*)?:(\d+):\d+\)?(?: \{)?$/gm);
}

/** `error` is as Node prints one: its name and message, then its stack. */
export function failureFrom(name: string, file: string | null, error: string): Failure {
  const lines = dedent(error).split('\n');
  const stackStart = lines.findIndex((line) => FRAME_LINE.test(line));
  const said = lines.slice(0, stackStart < 0 ? undefined : stackStart).filter((line) => !/^[ >]*\d* ?\| ?/.test(line));
  const message = said.join('\n').trim();
  return { name, file, kind: ASSERTION.test(message) ? 'assertion' : 'crash', message, frames: framesOf(error) };
}

export function loadFailure(file: string, error: string): Failure {
  return { ...failureFrom(file, file, error), kind: 'build' };
}

const reportSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string().optional(),
      message: z.string().nullish(),
      bails: z.boolean().optional(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** The JSON report of Jest. Vitest writes the same, and so does probe.cjs for Mocha and Playwright. */
export const readJsonReport: Reader = (text) => {
  const files = reportSchema.safeParse(parseJson(text)).data?.testResults;
  if (!files) return null;
  const failures = files.flatMap(({ name: file, status, message, bails, assertionResults }) => {
    const failed = assertionResults.filter((test) => test.status === 'failed');
    if (failed.length === 0 && status === 'failed')
      return loadFailure(file, (message ?? '').replace('● Test suite failed to run', ''));
    return failed.map(({ ancestorTitles, title, failureMessages }) => ({
      ...failureFrom([...ancestorTitles.filter(Boolean), title].join(' > '), file, failureMessages?.[0] ?? ''),
      ...(bails && { endsRun: true }),
    }));
  });
  const passed = files.flatMap((file) => file.assertionResults).filter(({ status }) => status === 'passed');
  return { passed: passed.length, failures };
};

/** A runner that is killed may leave half a report. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// The request for a report does not reach a runner in a container, or one whose script sets NODE_OPTIONS.

export const readJestOutput: Reader = (text) => {
  if (!/^Test Suites: .*\d+ total$/m.test(text)) return null;
  const files = sections(
    // In a large project, Jest prints each failure a second time at the end.
    text.replace(/^Summary of all failing tests$[\s\S]*?(?=^Test Suites: )/gm, ''),
    /^ ?FAIL +(?:\S+ +)??(\S+\.\w+)(?: \(.*\))?$/gm,
    /^( ?PASS |Test Suites: )/m,
  );
  const failures = files.flatMap(({ heading: [file = ''], body }) =>
    sections(body, /^ {2}● (.+)$/gm, /^ ?[^\s]/m)
      .filter(({ heading: [name] }) => name !== 'Console')
      .map(({ heading: [name = ''], body: error }) =>
        name === 'Test suite failed to run'
          ? loadFailure(file, error)
          : failureFrom(name.replaceAll('›', '>'), file, error),
      ),
  );
  return { passed: countIn(text, /^Tests: .*?(\d+) passed/gm), failures };
};

export const readVitestOutput: Reader = (text) => {
  if (!/^ Test Files {2}\d+ \w+/m.test(text)) return null;
  const found = sections(text, /^ FAIL +(?:\|.*?\| |\S+ {2})?(.+?)(?: > (.+)| \[ .* \])$/gm, /^⎯/m);
  const failures = found.map(({ heading: [file = '', name] }, position) => {
    // Tests that fail alike are listed together, above one error.
    const error = found.find(({ body }, later) => later >= position && body.trim() !== '')?.body ?? '';
    return name === undefined ? loadFailure(file, error) : failureFrom(name, file, error);
  });
  return { passed: countIn(text, /^ +Tests {2}.*?(\d+) passed/gm), failures };
};

export const readMochaOutput: Reader = (text) => {
  const summary = /^ {2}(\d+) passing \(\w+\)$/gm;
  const runs = sections(text, summary);
  if (runs.length === 0) return null;
  const failures = runs
    .flatMap(({ body }) => sections(body, /^ {2}\d+\) ((?:.+\n)*?.+):$/gm))
    .map(({ heading: [titles = ''], body }) => failureFrom(titles.replace(/\n +/g, ' > '), null, body));
  return { passed: countIn(text, summary), failures };
};
