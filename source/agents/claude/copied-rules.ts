// A rule such as `Read(./secrets/**)` names a file in one folder, and the checkout and each lane have that file too.

import { join } from 'node:path';
import { inHome } from '../../text/paths.ts';
import type { TurnRequest } from '../agent.ts';
import { copiesOf } from '../cli/copies.ts';
import type { PermissionRule } from './protocol.ts';
import { claudeSettings } from './settings.ts';

const PATH_RULE = /^(Read|Edit)\(([^!].*)\)$/s;

/** The deny and ask rules of the settings files, said again for every copy of the project. Claude does the matching. */
export function copiedRules(request: TurnRequest): Record<'deny' | 'ask', string[]> {
  const [layers, folders] = [claudeSettings(request), [request.cwd, ...copiesOf(request)]];
  const copy = (behavior: 'deny' | 'ask') =>
    layers.flatMap(({ source, permissions }) =>
      (permissions?.[behavior] ?? []).flatMap((rule) =>
        folders.flatMap((folder) => ruleIn(folder, { source, rule }, request) ?? []),
      ),
    );
  return { deny: copy('deny'), ask: copy('ask') };
}

/** A rule about reading that Claude lacks for this copy, because no file holds the rule or the lane is newer than the turn. */
export function uncopiedRule(folder: string, rules: PermissionRule[], request: TurnRequest): string | undefined {
  const limits = rules
    .filter(({ behavior, rule }) => behavior !== 'allow' && rule.startsWith('Read('))
    // Claude lists a rule with its backslashes and parentheses escaped.
    .map(({ source, rule }) => ({ source, rule: rule.replace(/\\([\\()])/g, '$1') }));
  const known = new Set(limits.map(({ rule }) => rule));
  return limits.find((limit) => !known.has(ruleIn(folder, limit, request) ?? limit.rule))?.rule;
}

/** Null if the rule is not about the project's files, or is about this folder already. */
function ruleIn(
  folder: string,
  { source, rule }: Pick<PermissionRule, 'source' | 'rule'>,
  request: TurnRequest,
): string | null {
  const [, tool, pattern] = PATH_RULE.exec(rule) ?? [];
  const place = pattern === undefined ? null : placeOf(pattern, source, request);
  return place === null || place.folder === folder ? null : `${tool}(/${escaped(folder)}/${place.pattern})`;
}

function placeOf(pattern: string, source: string, { cwd, checkout, env }: TurnRequest) {
  if (/^[~/]\//.test(pattern)) {
    const path = join(pattern.startsWith('~') ? inHome(env) : '', pattern.slice(1));
    const start = [checkout, escaped(checkout)].find((folder) => path.startsWith(`${folder}/`));
    return start === undefined ? null : { folder: checkout, pattern: path.slice(start.length + 1) };
  }
  // In the user's own settings, one slash stands for the folder of those settings.
  if (pattern.startsWith('/')) return source === 'userSettings' ? null : { folder: cwd, pattern: pattern.slice(1) };
  const bare = pattern.replace(/^\.\//, '');
  // As in .gitignore, a single name matches at any depth.
  return { folder: cwd, pattern: /^[^/]+(\/(\*\*)?)?$/.test(bare) ? `**/${bare}` : bare };
}

function escaped(folder: string): string {
  return folder.replace(/[[\]*?]/g, '\\$&');
}
