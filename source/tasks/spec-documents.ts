// The spec, the design and the plan beside a task list. They are read from the checkout, so they need not be committed.

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Board } from '../model/board.ts';
import { bullets, fenced, joinParts } from '../text/markdown.ts';
import { longestShare } from '../text/quantities.ts';
import { isFolder } from './board-text.ts';
import { specToolOf } from './formats/recognise.ts';
import { isListOf, textOrNothing } from './formats/spec-tool.ts';

const MAIN = ['spec.md', 'requirements.md', 'bugfix.md', 'proposal.md', 'prd.md', 'design.md', 'plan.md'];
/** In these formats, the file that lists the tasks is also their spec. */
const OWN_SPECS = ['bmad', 'gsd-plan', 'gsd-roadmap'];
const MAIN_LIMIT = 80_000;
const OTHERS_LIMIT = 30_000;
const NAMES_LISTED = 40;

function documentsAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  const documents = names.filter((name) => /^(?!\.|checklists\/).*\.(?:md|ya?ml|json|graphql|proto)$/.test(name));
  return documents.sort().map((name) => join(path, name));
}

/** The main documents, such as the design, and the others that the tool would read too. */
function findDocuments({ file, format }: Board, root: string): { main: string[]; others: string[] } {
  const folder = dirname(file);
  const tool = isFolder(file) ? undefined : specToolOf(file, textOrNothing(file));
  if (existsSync(file) && OWN_SPECS.includes(format)) return { main: [file], others: [] };
  if (!existsSync(file) || (!tool && format !== 'checklist')) return { main: [], others: [] };
  // A link in a cloned project must not send one of the user's other files to a model.
  const homes = [root, folder].map((home) => `${realpathSync(home)}/`);
  const isWanted = (path: string) =>
    path !== file && existsSync(path) && !isFolder(path) && homes.some((home) => realpathSync(path).startsWith(home));
  const rank = (path: string) => MAIN.indexOf(basename(path).toLowerCase());
  const isMain = (path: string) => rank(path) !== -1;
  const beside = readdirSync(folder).map((name) => join(folder, name));
  const own = tool && isListOf(tool, file) ? documentsAt(folder) : beside.filter(isMain);
  const guides = (tool?.guides ?? []).flatMap((guide) => documentsAt(join(root, guide)));
  const all = [...own, ...guides].filter(isWanted);
  return {
    main: all.filter(isMain).sort((one, other) => rank(one) - rank(other)),
    others: all.filter((path) => !isMain(path)),
  };
}

/** For a brief. What does not fit is named by its path. */
export function describeSpec(board: Board, root: string): string {
  const { main, others } = findDocuments(board, root);
  const shown: string[] = [];
  const unshown: string[] = [];
  const show = (path: string, text: string, limit = Infinity) => {
    if (text) shown.push(`### ${relative(root, path)}\n\n${fenced(text.slice(0, limit))}`);
    if (!text || text.length > limit) unshown.push(path);
  };
  const read = (path: string) => textOrNothing(path).replace(/\r\n?/g, '\n').trim();

  const texts = new Map(main.map((path) => [path, read(path)]));
  const share = longestShare([...texts.values()], MAIN_LIMIT);
  for (const [path, text] of texts) show(path, text, share);
  let left = OTHERS_LIMIT;
  for (const path of others) {
    const text = statSync(path).size <= left ? read(path) : '';
    left -= text.length;
    show(path, text);
  }
  const rest = bullets(unshown.slice(0, NAMES_LISTED));
  return joinParts(...shown, rest && `### Not shown in full: read them if you need them\n\n${rest}`);
}
