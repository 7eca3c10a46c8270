import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { TurnRequest } from '../agent.ts';

const READERS = ['read', 'grep', 'glob', 'list'];
const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';

/** A question would end the turn, so it counts as a yes, as it does in an editing turn. */
const action = z.string().transform((word) => (word === 'deny' ? 'deny' : 'allow'));
const patterns = z.union([action.transform((word) => ({ '*': word })), z.record(z.string(), action)]);
const config = z.object({ permission: z.record(z.string(), patterns) });

/**
 * The permissions of a read-only turn. OpenCode's own `plan` agent will not do, since its shell can write. An agent's
 * rules overrule the config's, so what that denies the reading tools is repeated here. The last match wins.
 */
export function readingRules(request: TurnRequest) {
  const layers = configTexts(request).flatMap((text) => config.safeParse(parse(text)).data ?? []);
  const rulesOf = (tool: string) =>
    Object.assign({ '*': 'allow' }, ...layers.map(({ permission }) => permission[tool] ?? permission['*']));
  return { '*': 'deny', ...Object.fromEntries(READERS.map((tool) => [tool, rulesOf(tool)])) };
}

function configTexts({ env, cwd }: TurnRequest): string[] {
  const filesIn = (folder: string) => ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
  const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  const own = [
    ...filesIn(join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? '', '.config'), 'opencode')),
    env.OPENCODE_CONFIG ?? '',
    ...foldersDownTo(cwd).flatMap((folder) => [...filesIn(folder), ...filesIn(join(folder, '.opencode'))]),
  ];
  return [...own.map(textOf), env.OPENCODE_CONFIG_CONTENT ?? '', ...filesIn(MANAGED_FOLDER).map(textOf)];
}

/** From the top of the repository. */
function foldersDownTo(folder: string): string[] {
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return isTop ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}
