// The ways to word one commit message, for projects whose hooks have rules about it.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import wrapAnsi from 'wrap-ansi';

const CONVENTIONAL_HEADER = /^([a-z]+)(\(.*?\))?(!?): (.+)$/;
const COMMITLINT_CONFIG = /^(commitlint\.config\.|\.commitlintrc)/;
const BODY_WIDTH = 72;

interface Header {
  /** Such as `feat(cart): `, or empty. */
  prefix: string;
  subject: string;
}

export type Form = (message: string) => string;

const asWritten: Form = (message) => message;
const forCommitlint = form(100, ({ prefix, subject }) => ({ prefix, subject: prefix ? lowerFirst(subject) : subject }));

const OTHER_FORMS = [
  form(72, ({ prefix, subject }) => ({ prefix, subject: subject.toLowerCase() })),
  form(50, ({ prefix, subject }) => ({ prefix, subject: lowerFirst(subject) })),
  form(72, ({ prefix, subject }, id) => ({
    prefix: prefix.replace(/^[a-z]+(?=!?:)/, (type) => `${type}(${id.toLowerCase()})`),
    subject: lowerFirst(subject),
  })),
  form(50, ({ subject }) => ({ prefix: '', subject: subject.charAt(0).toUpperCase() + subject.slice(1) })),
];

/** In the order to try them. A project may run commitlint in CI alone, where no hook would tell us. */
export function formsFor(top: string): Form[] {
  const configures = (name: string) =>
    name === 'package.json'
      ? /"commitlint"\s*:\s*\{/.test(readFileSync(join(top, name), 'utf8'))
      : COMMITLINT_CONFIG.test(name);
  const hasCommitlint = readdirSync(top).some(configures);
  return [...(hasCommitlint ? [forCommitlint, asWritten] : [asWritten, forCommitlint]), ...OTHER_FORMS];
}

/** A subject that is too long is cut at a word, and goes whole into the body. The trailers stay as they are. */
function form(width: number, reword: (header: Header, id: string) => Header): Form {
  return (message) => {
    const [header = '', ...paragraphs] = message.replace('\n', '\n\n').split(/\n{2,}/);
    const trailers = paragraphs.pop() ?? '';
    const title = CONVENTIONAL_HEADER.exec(header)?.[4] ?? header;
    const id = /^Feature: (.*)$/m.exec(trailers)?.[1] ?? '';
    const { prefix, subject } = reword({ prefix: header.slice(0, -title.length), subject: title }, id);
    const [first = '', ...rest] = wrap(subject, Math.max(width - prefix.length, 10)).split('\n');
    const body = [...(rest.length > 0 ? [title] : []), ...paragraphs].map((text) => wrap(text, BODY_WIDTH));
    return [prefix + first.replace(/(?<=.)[\s.,;:]+$/, ''), ...body, trailers].join('\n\n');
  };
}

function wrap(text: string, width: number): string {
  return wrapAnsi(text, width, { hard: true });
}

/** An acronym goes into small letters as a whole, since `aPI` is no word. */
function lowerFirst(subject: string): string {
  return subject.replace(/\p{L}+/u, (word) =>
    /^.\p{Lu}/u.test(word) ? word.toLowerCase() : word.charAt(0).toLowerCase() + word.slice(1),
  );
}
