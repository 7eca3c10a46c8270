import { posix } from 'node:path';
import { isBesideTheProduct } from '../checks/file-roles.ts';
import type { Break } from '../model/proof.ts';
import { linesAdded, readPatch } from '../text/diff.ts';
import { literal } from '../workspace/git.ts';
import type { TouchedFile } from './change.ts';
import { type Code, isInInlineTests, replaced, walk } from './code.ts';
import { BREAK_KINDS, type Edit } from './languages/language.ts';
import type { WorkTree } from './work-tree.ts';

const MOST_FILES = 20;
const LONGEST_SHOWN = 80;

export interface PlannedBreak extends Break {
  /** The whole file, broken. */
  text(): string;
}

/** Every break of the changed lines, in the order to try them. The same change always gives the same order. */
export async function planBreaks(tree: WorkTree, sources: TouchedFile[]): Promise<PlannedBreak[]> {
  const parsed = sources.flatMap(({ path, now }) => (now && !isGenerated(now) ? { path, code: now } : []));
  const product = parsed.filter(({ path }) => !isBesideTheProduct(path));
  const byFile = [];
  for (const { path, code } of spread(product.length > 0 ? product : parsed).slice(0, MOST_FILES)) {
    const edits = inOrder(editsIn(code, await changedLines(tree, path)));
    byFile.push(edits.map((edit) => ({ edit, planned: describe(path, code, edit) })));
  }
  const all = inTurns(byFile);
  const isWeak = ({ edit }: (typeof all)[number]) => edit.kind === 'text';
  return [...all.filter((one) => !isWeak(one)), ...all.filter(isWeak)].map(({ planned }) => planned);
}

function isGenerated({ text }: Code): boolean {
  return /DO NOT EDIT|@generated/.test(text.slice(0, 500));
}

/** A line that was only indented anew is not among them. */
async function changedLines({ git, prefix, base, candidate }: WorkTree, path: string): Promise<Set<number>> {
  const patch = await git.run([
    'diff-tree',
    '-p',
    '-U0',
    '-w',
    '--text',
    base,
    candidate,
    '--',
    ...literal([posix.normalize(prefix + path)]),
  ]);
  return new Set(readPatch(patch).flatMap((file) => linesAdded(file).map(({ number }) => number)));
}

function editsIn(code: Code, lines: Set<number>): (Edit & { line: number })[] {
  const { language, textOf } = code;
  const edits: (Edit & { line: number })[] = [];
  let [line, counted] = [1, 0];
  walk(code.root, (node) => {
    if (node.parent === null) return true;
    if (isInInlineTests(code, node.from) || language.isComment(node, textOf) || language.isUnbreakable(node, textOf))
      return false;
    const edit = node.type.isError ? null : language.breakAt(node, textOf);
    line += code.text.slice(counted, node.from).split('\n').length - 1;
    counted = node.from;
    if (edit && lines.has(line)) edits.push({ ...edit, line });
    return true;
  });
  return edits;
}

/** The best break of each line, and only then the second best. Lines of logic come before those that hold a value. */
function inOrder(edits: (Edit & { line: number })[]): (Edit & { line: number })[] {
  const rank = ({ kind }: Edit) => BREAK_KINDS.indexOf(kind);
  const lines = [...new Set(edits.map(({ line }) => line))].map((line) =>
    edits.filter((edit) => edit.line === line).sort((one, other) => rank(one) - rank(other)),
  );
  const isLogic = ([best]: Edit[]) => best !== undefined && rank(best) <= BREAK_KINDS.indexOf('returned');
  return inTurns([...spread(lines.filter(isLogic)), ...spread(lines.filter((line) => !isLogic(line)))]);
}

/** The first, the last, the middle, the quarters and so on, so that any few of them span the list. */
function spread<T>(items: T[]): T[] {
  const positions = new Set<number>();
  for (let parts = 1; positions.size < items.length; parts *= 2)
    for (let part = 0; part <= parts; part++) positions.add(Math.round((part * (items.length - 1)) / parts));
  return [...positions].flatMap((position) => items.slice(position, position + 1));
}

/** The first of each list, then the second of each, and so on. */
function inTurns<T>(lists: T[][]): T[] {
  const numbered = lists.flatMap((list) => list.map((item, turn) => ({ item, turn })));
  return numbered.sort((one, other) => one.turn - other.turn).map(({ item }) => item);
}

function describe(path: string, code: Code, edit: Edit & { line: number }): PlannedBreak {
  // An operator alone says little, so it is shown with its two sides.
  const around = /comparison|operator/.test(edit.kind) ? (code.root.resolveInner(edit.from, 1).parent ?? edit) : edit;
  const { from, to } = around.to - around.from > LONGEST_SHOWN ? edit : around;
  const shown = (text: string) => {
    const flat = text.replace(/\s+/g, ' ');
    return flat.length > LONGEST_SHOWN ? `${flat.slice(0, LONGEST_SHOWN).replace(/\S*$/, '')}…` : flat;
  };
  return {
    path,
    line: edit.line,
    from: shown(code.text.slice(from, to)),
    to: shown(code.text.slice(from, edit.from) + edit.text + code.text.slice(edit.to, to)),
    text: () => replaced(code.text, [edit]),
  };
}
