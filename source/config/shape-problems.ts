import type { z } from 'zod';
import type { Problem } from '../errors.ts';
import { dotted, isSettings, type KeyPath, keysAt, type Settings, schemaAt, suggest, valueAt } from './key-paths.ts';
import { configSchema } from './schema.ts';

const VERSION = 1;
const MOST_PROBLEMS = 20;
const CREDENTIAL_KEY = /^(api_?key|(auth_)?token|key|secret)$/i;

const EXPECTED: Record<string, [what: string, fix: string]> = {
  string: ['text', 'Put it in quotes'],
  number: ['a number', 'Write digits alone, with no quotes'],
  int: ['a whole number', 'Round it'],
  boolean: ['true or false', 'Write one of the two, with no quotes'],
  array: ['a list', 'Write it as [first, second]'],
  object: ['a section', 'Write it as { key: value }'],
  record: ['a section', 'Write it as { name: value }'],
};

export interface SettingsSource {
  /** A file, or the name of a variable. */
  origin: string;
  lineOf(path: KeyPath): number | null;
}

export interface SettingFault {
  path: KeyPath;
  message: string;
  fix: string;
}

export function locate(source: SettingsSource, { path, message, fix }: SettingFault): Problem {
  return { file: source.origin, line: source.lineOf(path), message, fix };
}

/** Where one layer departs from the schema. */
export function shapeProblems(source: SettingsSource, settings: Settings): Problem[] {
  if (typeof settings.version === 'number' && settings.version > VERSION) {
    const message = `this is version ${settings.version} of the config, and this harness reads version ${VERSION}`;
    return [locate(source, { path: ['version'], message, fix: 'Upgrade to a newer harness' })];
  }
  const issues = configSchema.safeParse(settings).error?.issues ?? [];
  return issues
    .flatMap((issue) => faultsOf(issue, valueAt(settings, issue.path)))
    .slice(0, MOST_PROBLEMS)
    .map((fault) => locate(source, fault))
    .sort((one, other) => (one.line ?? 0) - (other.line ?? 0));
}

export function unknownKey(section: KeyPath, key: string): SettingFault {
  const path = [...section, key];
  const fix =
    ['providers', 'forge', 'notify'].includes(String(section[0])) && CREDENTIAL_KEY.test(key)
      ? 'Keep the credential in a variable, and name that in "token_env"'
      : suggest(key, keysAt(section));
  return { path, message: `unknown key "${dotted(path)}"`, fix };
}

/** The docs and `config set` write a path as `budget.tokens`, which in YAML is one key. */
function joinedKey(section: KeyPath, key: string, value: unknown): SettingFault | null {
  const parts = key.split('.');
  if (parts.length === 1 || !schemaAt([...section, ...parts.slice(0, 1)])) return null;
  // Only a number, a boolean or a short word is quoted, since other text may be a credential.
  const isShown =
    ['number', 'boolean'].includes(typeof value) || (/^[\w.-]{1,12}$/.test(String(value)) && typeof value === 'string');
  const nested = parts.reduceRight(
    (inner, part, index) => (index === 0 ? `${part}: ${inner}` : `{ ${part}: ${inner} }`),
    isShown ? String(value) : '…',
  );
  const wrong = parts.findIndex((_, index) => !schemaAt([...section, ...parts.slice(0, index + 1)]));
  const choices = keysAt([...section, ...parts.slice(0, wrong)]);
  const spelling =
    wrong !== -1 && choices.length > 0
      ? `. "${parts[wrong]}" is unknown too. ${suggest(parts[wrong] ?? '', choices)}`
      : '';
  const path = [...section, key];
  return {
    path,
    message: `unknown key "${dotted(path)}"`,
    fix: `Nest it, as in \`${nested}\`, with one "${parts[0]}" in all${spelling}`,
  };
}

function faultsOf(issue: z.core.$ZodIssue, value: unknown): SettingFault[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => joinedKey(path, key, valueAt(value, [key])) ?? unknownKey(path, key));
  if (issue.code === 'invalid_key' && keysAt(path.slice(0, -1)).length > 0) {
    const [section, key] = [path.slice(0, -1), String(path.at(-1))];
    return [joinedKey(section, key, value) ?? unknownKey(section, key)];
  }
  if (value === undefined) return [{ path, message: `${dotted(path)} is missing`, fix: 'Add it' }];
  const [expected, fix] = expectationOf(issue, value);
  // These may hold a credential by mistake.
  const isPrivate = ['token_env', 'base_url', 'url', 'notify', 'ntfy'].includes(String(path.at(-1)));
  return [{ path, message: `${dotted(path)} must be ${expected}${isPrivate ? '' : `, not ${sketch(value)}`}`, fix }];
}

function expectationOf(issue: z.core.$ZodIssue, value: unknown): [what: string, fix: string] {
  const key = String(issue.path.at(-1));
  if (issue.path[0] === 'budget' && key.endsWith('tokens')) return ['a number of tokens', 'Write it as 500k or 2M'];
  if (key === 'base_url' || key === 'url') return ['an http or https address', 'Write it as https://host/path'];
  if (key === 'ntfy') return ["a topic's address", 'Write it as https://ntfy.sh/NAME, with no login in it'];
  if (key === 'base') return ["a branch's name", 'Write it as git does, such as release-1'];
  if (key === 'repository') return ['an owner and a name', 'Write it as owner/name'];
  if (key === 'token_env') return ['the name of a variable', 'Export the credential, and give that name without "$"'];
  switch (issue.code) {
    case 'invalid_type': {
      const keys = keysAt(issue.path);
      if (keys.length > 0) return ['a section', `Write it as { key: value }, with keys from ${keys.join(', ')}`];
      return EXPECTED[issue.expected] ?? [issue.expected, 'Correct it'];
    }
    case 'invalid_value':
      return [issue.values.join(' or '), suggest(String(value), issue.values.map(String))];
    case 'too_small':
      if (typeof value !== 'number') return ['filled in', 'Change it, or leave the key out'];
      return [issue.inclusive ? '0 or more' : 'above 0', 'Change it, or leave the key out'];
    case 'too_big':
      return [`at most ${issue.maximum}`, 'Lower it'];
    default:
      return ['valid', issue.message];
  }
}

function sketch(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list';
  if (isSettings(value)) return 'a section';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value);
}
