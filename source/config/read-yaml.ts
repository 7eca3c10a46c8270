import {
  type Document,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
  YAMLWarning,
} from 'yaml';
import { FileError, messageOf } from '../errors.ts';
import { readText } from '../text/read-text.ts';
import type { KeyPath } from './key-paths.ts';

const LIMIT_MEGABYTES = 0.1;

const MENDS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces',
  DUPLICATE_KEY: 'Keep one of the two',
  MULTIPLE_DOCS: 'Remove the --- line',
  BLOCK_AS_IMPLICIT_KEY: 'Put a value that holds ": " in quotes, and line up the keys of a section',
  TAG_RESOLVE_FAILED: 'Put a value that starts with "!" in quotes',
  RESOURCE_EXHAUSTION: 'Remove the nesting',
};

/** What comes along when a config is copied from a web page or a chat. */
const PASTED: [sign: RegExp, fix: string][] = [
  [/^```/m, 'Remove the ``` lines'],
  [/(^ *|:)\u00A0/m, 'Replace the no-break spaces with plain ones'],
];

export interface YamlFile {
  document: Document;
  value: unknown;
  /** The line of the key, or of the nearest section above it that is in the file. */
  lineOf(path: KeyPath): number | null;
}

export function readConfigText(file: string): string | null {
  return readText(file, LIMIT_MEGABYTES);
}

export function parseYaml(file: string, text: string): YamlFile {
  const lineCounter = new LineCounter();
  const source = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const lineAt = (offset: number) => lineCounter.linePos(Math.min(offset, source.trimEnd().length)).line;

  // Later errors mostly follow from the first.
  const fault = document.errors[0] ?? strayTag(document);
  if (fault) {
    const cause = fault.code === 'MULTIPLE_DOCS' ? 'a second document starts here' : fault.message;
    const fix =
      PASTED.find(([sign]) => sign.test(source))?.[1] ??
      MENDS[fault.code] ??
      'Check the indentation, brackets and quotes on this line and the one before';
    throw new FileError([{ file, line: lineAt(fault.pos[0]), message: `this is not valid YAML (${cause})`, fix }]);
  }

  const lineOf = (path: KeyPath) => {
    const offset = offsetOf(document.contents, path);
    return offset === undefined ? null : lineAt(offset);
  };
  try {
    return { document, value: document.toJS(), lineOf };
  } catch (error) {
    const message = `an alias cannot be expanded (${messageOf(error)})`;
    throw new FileError([{ file, line: null, message, fix: 'Write the value out, in quotes if it starts with "*"' }]);
  }
}

/** YAML takes a leading "!" for a tag and drops it, which would turn the gate `! grep debugger` into its opposite. */
function strayTag(document: Document): YAMLError | undefined {
  let fault = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  visit(document, {
    Scalar(_key, { tag, range }) {
      if (tag === '!' && range) fault ??= new YAMLWarning([range[0], range[1]], 'TAG_RESOLVE_FAILED', 'Stray tag: !');
    },
  });
  return fault;
}

function offsetOf(node: unknown, [key, ...rest]: KeyPath): number | undefined {
  const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
  const item = isSeq(node) && key !== undefined ? node.items[Number(key)] : undefined;
  const label = pair?.key ?? item;
  return isNode(label) ? (offsetOf(pair?.value ?? item, rest) ?? label.range?.[0]) : undefined;
}
