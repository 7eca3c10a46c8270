import { readdirSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { printable } from '../../text/printable.ts';
import { readBunTest } from './bun.ts';
import { readCargoTest, readNextest } from './cargo.ts';
import { readCtest } from './ctest.ts';
import { readDenoTest } from './deno.ts';
import { readGoTest } from './go.ts';
import { readJestOutput, readJsonReport, readMochaOutput, readVitestOutput } from './javascript.ts';
import { readJunit } from './junit.ts';
import { readNodeSpec } from './node-test.ts';
import { readPytestOutput, readUnittest } from './python.ts';
import { readTap } from './tap.ts';
import { combine, type Failure, type TestResults } from './test-results.ts';
import { reportsWritten, textOfReport, timeOfRequest } from './written-reports.ts';

const OUTPUT_READERS = [
  readJestOutput,
  readVitestOutput,
  readMochaOutput,
  readPytestOutput,
  readNodeSpec,
  readTap,
  readUnittest,
  readGoTest,
  readCargoTest,
  readNextest,
  readBunTest,
  readDenoTest,
  readCtest,
];
const NOT_THE_PROJECTS = /^\.\.\/|^(node|bun|ext|jsr|https?):|^native$|^<|(^|\/)(node_modules|site-packages)\//;

/**
 * Reads the reports that were asked for in `reportFolder`, and the output. If those hold no test, or no failure though
 * the gate `isRed`, it adds any JUnit XML or TAP that the gate wrote in the project, which may be another runner's. Null
 * if there is nothing of the kind. Paths come back relative to `cwd`.
 */
export function readResults(
  output: string,
  cwd: string,
  reportFolder: string | null,
  isRed: boolean,
): TestResults | null {
  const root = realpathSync(cwd);
  const asked = reportFolder === null ? [] : reportsAskedFor(reportFolder);
  const hasJson = asked.some(({ file }) => /(?<!playwright)\.json$/.test(file));
  const hasXml = asked.some(({ file }) => file.endsWith('.xml'));
  const superseded = [
    ...(hasJson ? [readJestOutput, readVitestOutput, readMochaOutput] : []),
    ...(hasXml ? [readPytestOutput] : []),
  ];
  const readers = OUTPUT_READERS.filter((reader) => !superseded.includes(reader));
  const printed = [...byPackage(output)].flatMap(([folder, text]) =>
    readers.map((read) => located(read(text), root, resolve(root, folder))),
  );
  const results = combine([
    ...asked.map(({ file, folder }) => located(readReport(file), root, folder ?? root)),
    ...printed,
  ]);
  if (results && (results.failures.length > 0 || (results.passed > 0 && !isRed))) return results;
  const written = () =>
    reportFolder === null ? [] : reportsWritten(root, timeOfRequest(reportFolder), /\.(xml|tap)$/i);
  return combine([results, located(readJunit(output) ?? combine(written().map(readReport)), root, root)]);
}

/** pytest's report lies under the path of the folder in which it ran. */
function reportsAskedFor(reportFolder: string): { file: string; folder: string | null }[] {
  return readdirSync(reportFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(json|xml)$/.test(name))
    .sort()
    .map((name) => ({ file: join(reportFolder, name), folder: name.endsWith('.xml') ? join('/', name, '..') : null }));
}

function readReport(file: string): TestResults | null {
  const text = textOfReport(file);
  // Colours in JSON are still escaped.
  if (file.endsWith('.json')) return readJsonReport(text.replace(/\\u001b\[[\d;]*m/g, ''));
  return /\.tap$/i.test(file) ? readTap(printable(text)) : readJunit(printable(text));
}

/** pnpm and Turborepo mix the output of packages, and mark each line. Gives each package's text, by its folder. */
function byPackage(output: string): [folder: string, text: string][] {
  const announced = output.matchAll(/^(?:(\S+) [\w:-]+(?=\$ )|[@\w/.-]+:[\w:-]+(?=: cache (?:miss|hit|bypass)))/gm);
  const folders = new Map([...announced].map(([label, folder = '.']) => [`${label}:`, folder]));
  if (folders.size === 0) return [['.', output]];
  const texts = new Map<string, string>();
  for (const line of output.split('\n')) {
    const label = /^\S+?(?: \S+?)??:(?= |$)/.exec(line)?.[0] ?? '';
    const [key, text] = folders.has(label) ? [label, line.slice(label.length + 1)] : ['', line];
    texts.set(key, `${texts.get(key) ?? ''}${text}\n`);
  }
  return [...texts].map(([label, text]) => [folders.get(label) ?? '.', text]);
}

/** Makes paths relative to the project, and drops the frames that lie outside it. */
export function located(results: TestResults | null, root: string, folder: string): TestResults | null {
  const fromRoot = (path: string) => {
    const plain = path.startsWith('file://')
      ? decodeURI(path.slice('file://'.length).replace(/%(?![\dA-F]{2})/g, '%25'))
      : path;
    return isAbsolute(plain) || !NOT_THE_PROJECTS.test(plain) ? relative(root, resolve(folder, plain)) : plain;
  };
  const locate = (failure: Failure): Failure => {
    const file = failure.file ? fromRoot(failure.file) : null;
    const frames = failure.frames
      .map(({ path, line }) => ({ path: fromRoot(path), line }))
      .filter(({ path }) => !NOT_THE_PROJECTS.test(path));
    return { ...failure, name: failure.name === failure.file ? (file ?? '') : failure.name, file, frames };
  };
  return results && { passed: results.passed, failures: results.failures.map(locate) };
}
