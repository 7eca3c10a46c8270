import type { TurnRequest } from '../agent.ts';
import { opencodeSettings } from './settings.ts';

const READERS = ['read', 'grep', 'glob', 'list'];
/** OpenCode asks about these although no rule of the user's says so. */
const ASKED_BY_DEFAULT = ['external_directory', 'doom_loop'];

type Patterns = Record<string, string>;

/**
 * What a turn may do. Every question is answered with no. An agent's rules overrule the config's, and among them the
 * last match wins, while `tools` is weaker than any rule.
 */
export function permissionsOf(request: TurnRequest) {
  const layers = opencodeSettings(request).map(({ permission }) => permission ?? {});
  const rulesOf = (tool: string): Patterns => Object.assign({}, ...layers.map((layer) => layer[tool] ?? layer['*']));
  const inCopies = limitsInCopies(rulesOf('read'));
  if (!request.readOnly) {
    const unruled = ASKED_BY_DEFAULT.filter((name) => layers.every((layer) => !layer[name]));
    const tools = Object.fromEntries(unruled.map((name) => [name, true]));
    return { tools, permission: { task: 'deny', options: 'deny', read: inCopies } };
  }
  // OpenCode's own `plan` agent will not do, since its shell can write. The user's rules about reading are repeated.
  const readers = READERS.map((tool) => [tool, { '*': 'allow', ...rulesOf(tool), ...(tool === 'read' && inCopies) }]);
  return { tools: {}, permission: { '*': 'deny', ...Object.fromEntries(readers) } };
}

/** OpenCode matches a path from the top of the lane, so the checkout and the other lanes start with `../`. */
function limitsInCopies(rules: Patterns): Patterns {
  const limits = Object.keys(rules).filter((pattern) => rules[pattern] !== 'allow' && !/^[*/~$]/.test(pattern));
  return Object.fromEntries(limits.map((pattern) => [`../*/${pattern}`, 'deny']));
}
