// Takes the assertions out of a commit's new tests and their helpers, and keeps their calls. It shares no code with the proof.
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
    files: /\.[cm]?[jt]sx?$/,
    parser: javascript.configure({ dialect: 'ts jsx' }),
    isTest: ({ name }, text) => name === 'CallExpression' && /^(it|test)[(.]/.test(text),
    hollow(node, text, source) {
      if (node.name === 'ThrowStatement' && isInBranch(node)) return ';';
      if (node.name === 'ExpressionStatement' && /^[^\n]*\.should\./.test(text) && !/^(it|test|describe)\b/.test(text))
        return `void (${text.slice(0, text.indexOf('.should.'))});`;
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
    hollow(node, text) {
      const { name, parent } = node;
      if (parent?.name === 'ImportStatement' || parent?.name === 'FunctionDefinition') return undefined;
      if (name === 'RaiseStatement' && (isInBranch(node) || /AssertionError|failureException/.test(text)))
        return 'pass';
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
      if (name === 'ExpressionStatement' && /\.(unwrap_err\(\)|expect_err\(.*\));$/.test(text))
        return `let _ = ${text.replace(/\.(unwrap_err\(\)|expect_err\(.*\));$/, ';')}`;
      if (name !== 'MacroInvocation' || !/^assert/.test(text)) return undefined;
      return `{ ${RUST_MACROS} ${text.replace(/^assert_(eq|ne)/, 'hollow_eq').replace(/^assert/, 'hollow')} }`;
    },
  },
];
const NO_CASE =
  /^\s*($|\/\/|#|\/?\*|[})\];,]+$|import |from |use |package |describe\(|class |"[\w/]+"$|\w+,$|\} from |['"]use strict)|require\(/;

/** A throw under a condition is a check, where a bare one may be a stand-in that is meant to fail. */
function isInBranch({ parent }) {
  return [parent, parent?.parent].some((node) => node?.name === 'IfStatement');
}

/** For a file of tests or of their support to which the commit added nothing. Its own tests stay as they are. */
export function hollowedHelper(path, source) {
  return hollowed(path, source, []);
}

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
      tests.push({ from, to, lines: added.filter((line) => lineOf(from) <= line && line <= lineOf(to - 1)) });
      return false;
    },
  });
  // A new row of a table, or a new helper, may serve any test of the file.
  const lines = source.split('\n');
  const isShared = (line) => !tests.some((test) => test.lines.includes(line)) && !NO_CASE.test(lines[line - 1]);
  const isWhole = !path.endsWith('.rs') && added.some(isShared);
  const oldTests = isWhole ? [] : tests.filter((test) => test.lines.length === 0);
  // In Rust, the source comes before the module of its tests.
  const isInline = path.endsWith('.rs') && !/(^|\/)tests?(\/|\.rs$)/.test(path);
  const start = isInline ? source.search(/#\[(cfg\(test\)\]\s*mod \w+ \{|test\])|$/) : 0;

  const edits = [];
  tree.iterate({
    enter({ node, from, to }) {
      if (oldTests.some((test) => test.from <= from && to <= test.to)) return false;
      if (from < start) return true;
      const text = language.hollow(node, source.slice(from, to), source);
      if (text === undefined || text === source.slice(from, to)) return true;
      edits.unshift({ from, to, text });
      return false;
    },
  });
  return edits.reduce((result, { from, to, text }) => result.slice(0, from) + text + result.slice(to), source);
}
