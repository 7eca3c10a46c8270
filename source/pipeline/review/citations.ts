import { isEvidence } from '../../model/replies.ts';
import { plural } from '../../text/quantities.ts';

/** How many lines the file has; null if there is no such file. */
export type CountLines = (path: string) => number | null;

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kts?|scala|swift|cs|fs|php|exs?|c|cc|cpp|h|hpp|sh|lua|dart|vue|svelte|zig)$/;
const TEXT = /\.(md|txt|json|ya?ml|toml|html|s?css|sql|xml)$/;
const PATH = /(?<![\p{L}\d_./@~:\\-])((?:\/?[\p{L}\d_.@$+[\]-]+\/)*[\p{L}\d_.@$+[\]-]+\.[a-z]\w*)/u;
const LINE = /(?:`?(?::L?|#L|,? \(?lines? )(\d+))?/u;
const CITATION = new RegExp(PATH.source + LINE.source, 'gu');
/** Quoted words are what a program prints, such as "in.txt:3: bad line". */
const NO_CITATION = /\w+:\/\/\S+|"[^"\n]*"/g;
const LONGEST_READ = 4000;

/** Why this evidence cannot stand; null if it can. */
export function faultIn(evidence: string | null, countLines: CountLines): string | null {
  if (!isEvidence(evidence)) return 'Peter gave no evidence';
  const prose = evidence.slice(0, LONGEST_READ).replace(NO_CITATION, (found) => (/^"\S+"$/.test(found) ? found : ' '));
  const citations = [...prose.matchAll(CITATION)].flatMap(([, found = '', first]) => {
    const path = found.replace(/^\[(?![^/]*\])/, '');
    const line = first === undefined ? null : Number(first);
    // Without these marks it may be a product's name, a property, or a host and its port.
    const isFile = line === null ? path.includes('/') && CODE.test(path) : CODE.test(path) || TEXT.test(path);
    return isFile ? [{ path, line, lines: countLines(path) }] : [];
  });

  const hasRealFile = citations.some(({ lines }) => lines !== null);
  for (const { path, line, lines } of citations) {
    // Beside a real file, one with no line may be what the program builds or is given.
    if (lines === null && (line !== null || !hasRealFile)) return `Peter cited ${path}, which does not exist`;
    if (lines !== null && line !== null && line > lines)
      return `Peter cited ${path}:${line}, and that file has ${plural(lines, 'line')}`;
  }
  return null;
}
