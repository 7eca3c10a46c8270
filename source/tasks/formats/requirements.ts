// Finds the requirements that a task cites, such as `2.1`, `3`, `FR-004` or `1.1-1.3`, in the file that states them.

import { joinParts } from '../../text/markdown.ts';
import { maskMarkdown } from '../mask-markdown.ts';
import type { TaskItem } from '../task-file.ts';

const LABEL = String.raw`(?:[A-Z]{1,5}-?){0,2}\d{1,4}[a-z]?(?:\.\d{1,3}[a-z]?){0,3}`;
const HEADING = new RegExp(String.raw`^(#{2,6})\s+(?:\D{0,30}?(?<![A-Za-z-])(${LABEL})(?![\d]))?`);
const ITEM = new RegExp(
  String.raw`^(\s*)(?:[-*+|]\s+)?(?:\[.\]\s+)?\**(${LABEL})\**[.:)]?\**:?\s+(?:[|–—-]\s+)?(\S.*)`,
);
const CITATION = new RegExp(String.raw`(?<![A-Za-z\d.])(${LABEL})(?:\s?(?:[-–—~]|\.\.|to|through)\s?(${LABEL}))?`, 'g');

/** The files beside a list that may state its requirements. */
export const REQUIREMENT_FILES = ['spec.md', 'requirements.md', 'bugfix.md'];

export const SHARED_REQUIREMENTS =
  'A requirement may be cited by several tasks. Only the part of it that this task describes is due now.';

/** Adds the requirements that a task cites to its own criteria. A task with none of its own is held to its title. */
export function addCited(item: TaskItem, cited: string[]): void {
  if (cited.length === 0) return;
  item.cited = cited;
  item.criteria = [...(item.criteria.length > 0 ? item.criteria : [item.title]), ...cited];
  item.notes = joinParts(SHARED_REQUIREMENTS, item.notes);
}

interface Requirement {
  label: string;
  text: string;
  /** A heading stands for the items under it. */
  parts: Requirement[];
}

/** `REQ-001`, `R1` and `1` are one label. */
function plain(label: string): string {
  return label.replace(/^(?:REQ|R|AC)-?(?=\d)|-|(?<![\d.])0+(?=\d)/g, '');
}

export class Requirements {
  readonly #byLabel = new Map<string, Requirement>();

  constructor(text: string) {
    let [heading, level, last, indent]: [Requirement | null, number, Requirement | null, number] = [null, 0, null, 0];
    for (const line of maskMarkdown(text).match(/[^\r\n]+/g) ?? []) {
      const [, hashes, headingLabel] = HEADING.exec(line) ?? [];
      const [, lead = '', label, words = ''] = ITEM.exec(line) ?? [];
      if (hashes) {
        if (headingLabel) [heading, level] = [this.#add(headingLabel, line.replace(/^#+/, '')), hashes.length];
        else if (hashes.length <= level) heading = null;
        last = null;
      } else if (last && line.search(/\S/) > indent + 1) last.text += ` ${line.trim()}`;
      else if (label && (heading || /\D/.test(label))) {
        last = this.#add(/\D/.test(label) ? label : `${heading?.label}.${label}`, words);
        indent = lead.length;
        heading?.parts.push(last);
      } else {
        last = null;
        if (heading?.parts.length === 0 && /\p{L}/u.test(line)) heading.text += ` ${line.trim()}`;
      }
    }
  }

  /** Each cited requirement as a criterion, and the labels that name none. */
  citedIn(words: string): { criteria: string[]; missing: string[] } {
    const cited = new Set<Requirement>();
    const missing: string[] = [];
    for (const [, from = '', to = from] of words.matchAll(CITATION)) {
      const found = this.#between(from, to);
      if (found.length === 0) missing.push(from);
      for (const one of found) for (const part of one.parts.length > 0 ? one.parts : [one]) cited.add(part);
    }
    return { criteria: [...cited].map(({ label, text }) => `${text} (requirement ${label})`), missing };
  }

  #between(from: string, to: string): Requirement[] {
    const [first, last] = [from, to].map((label) => this.#byLabel.get(plain(label)));
    if (!first || !last || first === last) return first ? [first] : [];
    const all = [...this.#byLabel.values()];
    const range = all.slice(all.indexOf(first), all.indexOf(last) + 1);
    return range.filter((one) => one === first || one === last || one.parts.length === 0);
  }

  #add(label: string, text: string): Requirement {
    const requirement = { label, text: text.trim(), parts: [] };
    if (!this.#byLabel.has(plain(label))) this.#byLabel.set(plain(label), requirement);
    return requirement;
  }
}
