import { marked } from 'marked';
import { withoutClosings } from '../text/closing.ts';
import { joinParts, section } from '../text/markdown.ts';
import { printable } from '../text/printable.ts';
import { longestShare } from '../text/quantities.ts';

/** The parts of a body in their order, each with its own heading and the headings of a template that it answers. */
const PARTS = {
  closes: { heading: null, fits: /issue|ticket|related|closes|fixes/i },
  tried: { heading: null, fits: null },
  asked: {
    heading: 'What was asked',
    fits: /summary|description|overview|^what (?!kind|type)|^what$|^(proposed )?changes|purpose/i,
  },
  attention: { heading: 'What to look at first', fits: /reviewer|risk/i },
  criteria: { heading: 'Criteria', fits: /criteria/i },
  gates: { heading: 'Gates', fits: /\btest|verif/i },
  proof: { heading: 'Proof that the tests test the change', fits: null },
  cost: { heading: 'Cost', fits: null },
};

type Part = keyof typeof PARTS;

/** A template keeps its advice to authors in these. */
const HTML_COMMENT = /<!--(?:-?>|[\s\S]*?(?:-->|$))/g;
const ROOM_FOR_HEADINGS = 1000;

/** Each part goes under the template's heading for it, or else after the template. Its boxes stay as they are. */
export function fillTemplate(template: string | null, given: Record<Part, string>, limit: number): string {
  // An example in it, such as "Fixes #123", would close that issue.
  const form = withoutClosings(
    printable(template ?? '')
      .replace(HTML_COMMENT, '')
      .trim(),
  );
  const share = longestShare([...Object.values(given), form], limit - ROOM_FOR_HEADINGS);
  const left = new Map(Object.keys(PARTS).map((name) => [name, cutForLength(given[name as Part], share)]));

  const filled = marked.lexer(cutForLength(form, share)).map((token) => {
    const fitting =
      token.type === 'heading' &&
      Object.entries(PARTS).find(([name, { fits }]) => left.get(name) && fits?.test(token.text));
    if (!fitting) return token.raw;
    const text = left.get(fitting[0]);
    left.delete(fitting[0]);
    return `${token.raw.trimEnd()}\n\n${text}\n\n`;
  });
  const rest = Object.entries(PARTS).map(([name, { heading }]) => heading && section(heading, left.get(name)));
  return joinParts(
    left.get('closes'),
    left.get('tried'),
    filled
      .join('')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
    ...rest,
  );
}

export function cutForLength(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const note = '\n\n_The rest is left out for length. `harness report` has all of it._';
  return text.slice(0, Math.max(0, text.lastIndexOf('\n', limit - note.length))).trimEnd() + note;
}
