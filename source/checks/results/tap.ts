import { failureFrom, framesOf, loadFailure } from './javascript.ts';
import { dedent, type Failure, placesIn, type Reader } from './test-results.ts';

const RESULT = /^( *)(not )?ok(?: \d+| *$| (?=-))(?: -)? ?(.*)$/;
const PLAN = /^ *(TAP version \d+|1\.\.\d+( #.*)?) *$/m;

export const readTap: Reader = (text) => {
  if (!PLAN.test(text)) return null;
  const lines = text.split('\n').map((line) => line.trimEnd());
  const failures: Failure[] = [];
  const suites: string[] = [];
  let [passed, comments, lastFailedDepth] = [0, '', -1];
  for (const [position, line] of lines.entries()) {
    const [, subtestIndent, subtest = ''] = /^( *)# Subtest: (.*)$/.exec(line) ?? [];
    if (subtestIndent !== undefined) suites[depthOf(subtestIndent)] = unescaped(subtest);
    else if (line.startsWith('#')) comments += `${line.slice(2)}\n`;

    const [, indent, isFailed, description = ''] = RESULT.exec(line) ?? [];
    if (indent === undefined) continue;
    const depth = depthOf(indent);
    const printed = comments;
    comments = '';
    if (/(^|[^\\])# *(skip|todo)/i.test(description)) continue;
    if (!isFailed) {
      passed++;
      continue;
    }
    // A suite's result follows those of its tests, and fails with them.
    if (lastFailedDepth <= depth) {
      const name = [...suites.slice(0, depth), unescaped(description) || line.trim()].join(' > ');
      failures.push(describe(name, diagnosticsAfter(lines, position), printed));
    }
    lastFailedDepth = depth;
  }
  return { passed, failures: [...failures, ...fatalError(lines)] };
};

/** tape catches nothing. A test that throws leaves no plan, only its name in a comment and the error that ended Node. */
function fatalError(lines: string[]): Failure[] {
  if (lines.some((line) => /^1\.\.\d/.test(line))) return [];
  const start = lines.findLastIndex((line) => line.startsWith('# '));
  const name = lines[start]?.slice('# '.length);
  const [, error] = /^ *\^+\n+([\s\S]+)\nNode\.js v\d/m.exec(lines.slice(start).join('\n')) ?? [];
  return name && error ? [{ ...failureFrom(name, null, error), endsRun: true }] : [];
}

const depthOf = (indent: string) => Math.floor(indent.length / 4);
const unescaped = (name: string) => name.replace(/ # time=.*$/, '').replace(/\\([#\\])/g, '$1');

/** The YAML block or the comments under a result. */
function diagnosticsAfter(lines: string[], position: number): string {
  const isYaml = lines[position + 1]?.trim() === '---';
  const closing = lines[position + 1]?.replace('---', '...');
  const belongs = (line: string) => (isYaml ? line !== closing : /^ *#(?! Subtest)/.test(line));
  const found = [];
  for (let next = position + (isYaml ? 2 : 1); next < lines.length && belongs(lines[next] ?? ''); next++)
    found.push(isYaml ? lines[next] : lines[next]?.replace(/^ *#/, ''));
  return dedent(found.join('\n'));
}

/** Runners' YAML is often invalid, so a field is cut out and not parsed. */
function field(yaml: string, key: string): string {
  const [, inline = '', block = ''] = new RegExp(`^${key}: ?(.*)((?:\\n(?: .*|$))*)`, 'm').exec(yaml) ?? [];
  return /^[|>]/.test(inline) ? dedent(block) : inline.replace(/^(['"`])(.*)\1$/, '$2');
}

function describe(name: string, diagnostics: string, printed: string): Failure {
  const stack = field(diagnostics, 'stack').replace(/^ *(at )?/gm, '    at ');
  if (field(diagnostics, 'failureType') === '') {
    const frames = [...placesIn(diagnostics, /\bat (\S+) line (\d+)/g), ...framesOf(stack)];
    const isCrash = /^(operator: error|(name|type): '?(Type|Reference|Range|Syntax)Error)/m.test(diagnostics);
    const message = diagnostics.replace(/^stack:(.|\n )*/m, '').trim();
    return { name, file: null, kind: isCrash ? 'crash' : 'assertion', message, frames };
  }
  // The rest is node:test's.
  const file = field(diagnostics, 'location').replace(/:\d+:\d+$/, '') || null;
  if (/^exitCode:/m.test(diagnostics)) return loadFailure(file ?? name, printed || 'The file failed.');
  const error = [field(diagnostics, 'name'), field(diagnostics, 'error')].filter(Boolean).join(': ');
  return failureFrom(name, file, `${error}\n${stack}`);
}
