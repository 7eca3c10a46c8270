// Gemini's `--policy` replaces the user's own rules, so they have to be handed to it again beside ours.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import { z } from 'zod';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import { withHome } from '../../text/paths.ts';
import type { TurnRequest } from '../agent.ts';
import type { SaveFile } from '../cli/cli-adapter.ts';
import { listOf } from '../cli/json.ts';
import { geminiSettings } from './settings.ts';

const READERS = ['read_file', 'glob', 'grep_search', 'list_directory'];
const HIGHEST_PRIORITY = 999;

// Gemini's own `plan` mode is not read-only: the model can leave it unasked.
const READING = [
  { toolName: ['*'], decision: 'deny', priority: 900 },
  { toolName: READERS, decision: 'allow', priority: 901 },
];
const EDITING = [
  { toolName: ['run_shell_command'], decision: 'allow', priority: 0 },
  { toolName: ['invoke_agent', 'enter_plan_mode'], decision: 'deny', priority: HIGHEST_PRIORITY },
];

const ruleSchema = z.looseObject({ toolName: z.string().or(z.array(z.string())), priority: z.number() });

export function policyFlags(request: TurnRequest, save: SaveFile): string[] {
  const own = ownPolicies(request);
  // An allow rule of the user's must not let a reader write, so a reader gets only their rules about reading.
  const paths = request.readOnly
    ? [save('policy.toml', stringify({ rule: [...READING, ...readingRules(own)] }))]
    : [...own, save('policy.toml', stringify({ rule: EDITING }))];
  const { command, args } = request.route;
  // Gemini refuses to start with two modes.
  const hasMode = [...command, ...args].some((word) => /^(-y$|--yolo|--approval-mode)/.test(word));
  const mode = hasMode ? [] : ['--approval-mode', request.readOnly ? 'default' : 'auto_edit'];
  return ['--skip-trust', ...paths.flatMap((path) => ['--policy', path]), ...mode];
}

function ownPolicies(request: TurnRequest): string[] {
  const { env, cwd } = request;
  const named = geminiSettings(request).flatMap(({ policyPaths }) => policyPaths);
  return [join(agentFoldersOf(env).gemini, 'policies'), ...named]
    .map((path) => resolve(cwd, withHome(path, env.HOME)))
    .filter((path) => existsSync(path));
}

/** Gives the user's rules for the reading tools, in their own order and with a higher priority than ours. */
function readingRules(paths: string[]) {
  const files = paths.flatMap((path) =>
    statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path],
  );
  return files
    .flatMap((file) => (file.endsWith('.toml') ? rulesIn(file) : []))
    .map((rule) => ({
      ...rule,
      toolName: READERS.filter((name) => [rule.toolName].flat().some((one) => one === name || one === '*')),
    }))
    .filter((rule) => rule.toolName.length > 0 && !('mcpName' in rule))
    .sort((one, other) => other.priority - one.priority)
    .map((rule, rank) => ({ ...rule, priority: Math.max(HIGHEST_PRIORITY - rank, 902) }));
}

function rulesIn(file: string) {
  try {
    return listOf(ruleSchema).parse(parse(readFileSync(file, 'utf8')).rule);
  } catch (error) {
    // Gemini leaves out a broken file too.
    if (error instanceof TomlError) return [];
    throw error;
  }
}
