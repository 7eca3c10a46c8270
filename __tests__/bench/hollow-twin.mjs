// Takes the assertions out of a commit's new tests, and keeps their calls. It shares no code with the proof.
import { parser as go } from '@lezer/go';
import { parser as javascript } from '@lezer/javascript';
import { parser as python } from '@lezer/python';
import { parser as rust } from '@lezer/rust';

const PYTHON_NOTHING = "(lambda *a, **k: __import__('contextlib').suppress(Exception))";
const RUST_MACROS = `#[allow(unused_macros)] macro_rules! hollow { ($a:expr $(, $($r:tt)*)?) => {{ let _ = $a; }} }
#[allow(unused_macros)] macro_rules! hollow_eq { ($a:expr, $b:expr $(, $($r:tt)*)?) => {{ let _ = $a == $b; }} }`;

/** `isTest` and `hollow` take a node and its text. `hollow` returns the text to put in its place, if any. */
const LANGUAGES = [
  {
    files: /\.[cm]?[jt]s$/,
    parser: javascript.configure({ dialect: 'ts' }),
    isTest: ({ name }, text) => name === 'CallExpression' && /^(it|test)[(.]/.test(text),
    hollow(node, text, source) {
      if (node.name !== 'CallExpression' || !/^(expect|assert|t\.(?!test|after|mock|teardown)\w+)\b/.test(text)) return;
      let call = node;
      for (let inner = node; inner; inner = inner.firstChild) if (inner.name === 'CallExpression') call = inner;
      return `void [${source.slice(call.lastChild.from + 1, call.to - 1)}]`;
    },
  },
  {
    files: /\.py$/,
    parser: python,
    isTest: ({ name }, text) =>
      /^(FunctionDefinition|DecoratedStatement)$/.test(name) && /^(@[\s\S]*?)?(async )?def test/.test(text),
    hollow({ name, parent }, text) {
      if (parent?.name === 'ImportStatement') return undefined;
      if (name === 'AssertStatement') return `(${text.slice('assert'.length)}\n)`;
      const isCheck = /^(self\.(assert\w*|fail)|assert_\w+|check_\w+|(pytest\.)?(raises|warns|fail))$/.test(text);
      return isCheck && /^(MemberExpression|VariableName)$/.test(name) ? PYTHON_NOTHING : undefined;
    },
  },
  {
    files: /\.go$/,
    parser: go,
    isTest: ({ name }, text) => name === 'FunctionDecl' && /^func (Test|Example)/.test(text),
    hollow({ name }, text) {
      if (name === 'LineComment') return text.replace(/Output:/, 'Prints');
      if (name === 'ExprStatement' && /^\w+\(.*\bt\b[,)].*$/.test(text)) return `if false { ${text} }`;
      // A helper that is handed `t` reports to one that nobody reads.
      if (name === 'Arguments' && text === '(t)') return '(new(testing.T))';
      if (name !== 'SelectorExpr') return undefined;
      return text.replace(/^t\.(Error|Fail$)/, 't.Log').replace(/^t\.(Fatal|FailNow)/, 't.Skip');
    },
  },
  {
    files: /\.rs$/,
    parser: rust,
    isTest: ({ name }, text) => name === 'AttributeItem' && /^(#\[.*\]\s*)*#\[test\]/.test(text),
    hollow({ name }, text) {
      if (name !== 'MacroInvocation' || !/^assert/.test(text)) return undefined;
      return `{ ${RUST_MACROS} ${text.replace(/^assert_(eq|ne)/, 'hollow_eq').replace(/^assert/, 'hollow')} }`;
    },
  },
];
const NO_CASE =
  /^\s*($|\/\/|#|\/?\*|[})\];,]+$|import |from |use |package |describe\(|class |"[\w/]+"$|\w+,$|\} from |['"]use strict)|require\(/;

/** `added` are the numbers of the lines that the commit added. */
export function hollowed(path, source, added) {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  if (!language) return source;
  const tree = language.parser.parse(source);
  const lineOf = (offset) => source.slice(0, offset).split('\n').length;
  const tests = [];
  tree.iterate({
    enter({ node, from, to }) {
      if (!language.isTest(node, source.slice(from, to))) return true;
      tests.push({ from, to, lines: added.filter((line) => lineOf(from) <= line && line <= lineOf(to)) });
      return false;
    },
  });
  // A new row of a table, or a new helper, may serve any test of the file.
  const lines = source.split('\n');
  const isShared = (line) => !tests.some((test) => test.lines.includes(line)) && !NO_CASE.test(lines[line - 1]);
  const isWhole = !path.endsWith('.rs') && added.some(isShared);
  const ranges = isWhole ? [{ from: 0, to: source.length }] : tests.filter((test) => test.lines.length > 0);

  const edits = [];
  tree.iterate({
    enter({ node, from, to }) {
      if (!ranges.some((range) => range.from <= from && to <= range.to)) return true;
      const text = language.hollow(node, source.slice(from, to), source);
      if (text === undefined || text === source.slice(from, to)) return true;
      edits.unshift({ from, to, text });
      return false;
    },
  });
  return edits.reduce((result, { from, to, text }) => result.slice(0, from) + text + result.slice(to), source);
}
