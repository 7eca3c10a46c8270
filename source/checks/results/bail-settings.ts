// How each test runner is told to stop at a failure. Most of them then print nothing to say that they did.

import { parse } from 'jsonc-parser';
import type { ProjectFolder } from '../project-folder.ts';
import type { Program } from '../scripts/programs.ts';

interface TestProgram {
  /** It matches the start of the command line. */
  command: RegExp;
  flags?: RegExp;
  /** The files that it reads without being told to. */
  files?: string[];
  /** The key that it reads in package.json. */
  key?: string;
  setting?: RegExp;
}

/** A value that is computed, as in `process.env.CI ? 1 : 0`, may be on. */
const turnedOn = (names: string) => new RegExp(`\\b(${names})["']?\\s*[:=](?!\\s*["']?(false|0|undefined|null)\\b)`);
const BAIL = turnedOn('bail');
const endings = (name: string) => 'js cjs mjs ts cts mts json jsonc yml yaml'.split(' ').map((end) => `${name}.${end}`);

const RUNNERS: TestProgram[] = [
  {
    command: /^_?mocha\b/,
    flags: / -b\b/,
    files: [...endings('.mocharc'), 'test/mocha.opts'],
    key: 'mocha',
    setting: new RegExp(`${BAIL.source}|^(--bail|-b)\\b`, 'm'),
  },
  {
    command: /^(jest|react-scripts test)\b/,
    flags: / -b\b/,
    files: endings('jest.config'),
    key: 'jest',
    setting: BAIL,
  },
  { command: /^vitest\b/, files: ['vitest.config', 'vite.config'].flatMap(endings), setting: BAIL },
  { command: /^tap\b/, flags: / -b\b/, files: ['.taprc'], key: 'tap', setting: BAIL },
  { command: /^ava\b/, files: endings('ava.config'), key: 'ava', setting: turnedOn('failFast') },
  { command: /^jasmine\b/, files: endings('spec/support/jasmine'), setting: turnedOn('failFast|stopOnSpecFailure') },
  {
    command: /^playwright test\b/,
    flags: / (-x|--max-failures)\b/,
    files: endings('playwright.config'),
    setting: turnedOn('maxFailures'),
  },
  { command: /^unittest\b/, flags: / -[bcqv]*f[bcqv]*\b/ },
  {
    command: /^(bundle exec )?rspec\b/,
    files: ['.rspec', 'spec/spec_helper.rb'],
    setting: /^--fail-fast|\.fail_fast *= *(?!false)\S/m,
  },
  {
    command: /^(phpunit|pest)\b/,
    flags: / --stop-on-/,
    files: ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'],
    setting: turnedOn('stopOn(Failure|Error|Defect)'),
  },
  { command: /^ctest\b/, flags: / --stop-on-failure\b/ },
  {
    command: /^mvnw?\b/,
    flags: /skipAfterFailureCount/,
    files: ['pom.xml'],
    setting: /<skipAfterFailureCount>\s*[1-9]/,
  },
  { command: /^gradlew?\b/, files: ['build.gradle', 'build.gradle.kts'], setting: turnedOn('failFast') },
  // A build of several projects ends with the first task that fails.
  {
    command: /^gradlew?\b(?!.* --continue)/,
    files: ['settings.gradle', 'settings.gradle.kts'],
    setting: /^\s*include\b/m,
  },
];
const BAIL_FLAG = / --(bail|fail-?fast)\b(?![= ](0|false)\b)/;
const NAMED_CONFIG = /(?<= (?:-c|--config|--configuration|--opts)[ =])\S+/g;
const COMMENT = /^\s*\/\*[\s\S]*?\*\/|(^|\s)(\/\/|#).*/gm;

/** `folder` is the one in which the program runs. */
export function isSetToBail({ text }: Program, folder: ProjectFolder): boolean {
  const setsIt = ({ flags, files = [], key, setting }: TestProgram) => {
    const inManifest = key ? JSON.stringify(Object(parse(folder.read('package.json')))[key] ?? '') : '';
    const inFiles = [...files, ...(text.match(NAMED_CONFIG) ?? [])].map((file) =>
      folder.read(file).replace(COMMENT, ''),
    );
    return flags?.test(text) || [inManifest, ...inFiles].some((settings) => setting?.test(settings));
  };
  return BAIL_FLAG.test(text) || RUNNERS.filter(({ command }) => command.test(text)).some(setsIt);
}
