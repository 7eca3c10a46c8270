// Claude asks about whatever its rules leave open. What a deny rule covers, it refuses without asking.

import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isRegistry } from '../../sandbox/toolchains.ts';
import { isInside } from '../../text/names.ts';
import type { TurnRequest } from '../agent.ts';
import { copiesOf } from '../cli/copies.ts';
import { uncopiedRule } from './copied-rules.ts';
import type { PermissionRule, Question } from './protocol.ts';

const READERS = ['Read', 'Grep', 'Glob', 'Skill'];
const WRITERS = ['Write', 'Edit', 'NotebookEdit', 'Bash'];
/** Git's own files, and the rules that Claude is held to. */
const RULE_FILES = /(^|\/)(\.git(\/|$)|\.claude\/settings[^/]*\.json$)/i;
/** For a command of several parts, only the reason names the file. */
const FILE_IN_REASON = /permissions to (?:edit|write to) (\/.*?)(?: which is a sensitive file|, but you haven't)/;
const NOBODY = 'It needs a person to approve it, and nobody is here.';

/** Why the answer is no; null for yes. `rules` is undefined if Claude has not listed them. */
export function refusalOfQuestion(
  question: Question,
  request: TurnRequest,
  rules: PermissionRule[] | undefined,
): string | null {
  const { tool_name: tool = '', decision_reason_type: reason = '', input } = question;
  if (question.managed_rules_only) return "An administrator's rules do not allow it without a person's approval.";
  if (['rule', 'hook'].includes(reason) || question.matched_ask_rule)
    return 'The Claude settings ask for a person to approve it, and nobody is here.';
  if (question.requires_user_interaction || question.classifier_approvable === false) return NOBODY;
  if (READERS.includes(tool)) return refusalOfRead(question, request, rules);
  if (tool === 'Bash' && mayHideAskRule(rules)) return `${NOBODY} Use Write or Edit for a configuration file.`;
  if (WRITERS.includes(tool)) return refusalOfWrite(question, request);
  if (tool !== 'SandboxNetworkAccess') return NOBODY;
  return isRegistry(String(input.host), request.env)
    ? null
    : `${input.host} is no package registry. The user can add it to sandbox.network.allowedDomains in their Claude settings.`;
}

/**
 * When a command writes a sensitive file, Claude gives only that reason, even if an ask rule covers the command too.
 */
function mayHideAskRule(rules: PermissionRule[] | undefined): boolean {
  return rules?.some(({ behavior, rule }) => behavior === 'ask' && /^(Bash|Edit|Write|Read|\*)/.test(rule)) ?? true;
}

function refusalOfRead({ input }: Question, request: TurnRequest, rules: PermissionRule[] = []): string | null {
  const path = realPath(resolve(request.cwd, String(input.file_path ?? input.path ?? '.')));
  const rule = copiesOf(request)
    .filter((copy) => isInside(path, realPath(copy)) || isInside(realPath(copy), path))
    .map((copy) => uncopiedRule(copy, rules, request))
    .find(Boolean);
  return rule ? `The rule ${rule} may cover this copy of the project. Read the one in ${request.cwd}.` : null;
}

function refusalOfWrite({ input, blocked_path, decision_reason = '' }: Question, { cwd, policy }: TurnRequest) {
  const named = input.file_path ?? input.notebook_path ?? blocked_path ?? FILE_IN_REASON.exec(decision_reason)?.[1];
  if (typeof named !== 'string') return NOBODY;
  const file = realPath(resolve(cwd, named));
  const roots = ['.', ...policy.allowed_roots].map((root) => realPath(resolve(cwd, root)));
  const root = roots.find((folder) => isInside(file, folder));
  if (root === undefined) return `${named} is outside the project.`;
  return RULE_FILES.test(relative(root, file)) ? `Only the user may change ${named}.` : null;
}

/** Where a write would go, for a file that may not exist yet, or is a link to one. */
function realPath(path: string, linksLeft = 40): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = realPath(dirname(path), linksLeft);
  const target = linksLeft > 0 ? linkTarget(path) : null;
  return target === null ? join(folder, basename(path)) : realPath(resolve(folder, target), linksLeft - 1);
}

function linkTarget(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}
