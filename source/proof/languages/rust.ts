import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/rust';
import { breakToken, type Edit, edit, type Language, negate, type TestNode, type TextOf } from './language.ts';

const TEST_ATTRIBUTE = /^#\[(\w+::)*(test|rstest|test_case)\b/;
const TEST_ONLY = /^#\[cfg\((all\((.*, *)?)?test\b/;

export const rust: Language = {
  parserFor: () => parser,
  isComment: ({ name }) => name === 'LineComment' || name === 'BlockComment',
  isImport: ({ name }) => name === 'UseDeclaration',

  isInlineTests: (node, textOf) =>
    (hasAttribute(node, TEST_ONLY, textOf) || hasAttribute(node, TEST_ATTRIBUTE, textOf)) &&
    (node.parent?.name === 'SourceFile' || node.parent?.parent?.name === 'ModItem'),

  testAt(node, textOf) {
    const isSuite = node.lastChild?.name === 'ModItem' && hasAttribute(node, TEST_ONLY, textOf);
    if (!isSuite && !hasAttribute(node, TEST_ATTRIBUTE, textOf)) return null;
    const name = textOf(node.lastChild?.getChild('BoundIdentifier'));
    return { range: node, name, isSuite, filter: name };
  },

  docTests(path, comments, textOf) {
    const fences = comments.filter((comment) => /^\/\/[/!] *```/.test(textOf(comment)));
    return fences.flatMap((opening, position): TestNode[] => {
      const closing = fences[position + 1];
      const runs = /```(rust|should_panic|edition\d+|,| )*$/.test(textOf(opening).trimEnd());
      if (position % 2 === 1 || !closing || !runs) return [];
      return [{ range: { from: opening.from, to: closing.to }, name: null, filter: path.replace(/^.*\//, '') }];
    });
  },

  isUnbreakable: (node, textOf) =>
    /^(Attribute|InnerAttribute|MacroItem|ArrayType)$/.test(node.name) ||
    (node.name === 'MacroInvocation' && !/^(vec|matches|format|write|writeln)!/.test(textOf(node))) ||
    (node.name === 'CallExpression' && /^\w+::with_capacity\(/.test(textOf(node))) ||
    (node.name === 'ArgList' && textOf(node.prevSibling?.lastChild) === 'expect'),

  breakAt(node, textOf) {
    const { prevSibling } = node;
    if (prevSibling?.name === 'if' && !textOf(node).startsWith('let ')) return negate(node, textOf);
    const token = breakToken(node, textOf);
    if (node.name === 'ExpressionStatement' && textOf(node).endsWith(';')) {
      const isEffect = /^(Call|Assignment)Expression$/.test(node.firstChild?.name ?? '');
      return isEffect ? edit('statement', node, '') : null;
    }
    const isTail = node.nextSibling?.name === '}' && node.parent?.parent?.name === 'FunctionItem' && node.name !== ';';
    return isTail ? breakResult(node, textOf) : token;
  },
};

function hasAttribute(node: SyntaxNode, pattern: RegExp, textOf: TextOf): boolean {
  return node.name === 'AttributeItem' && node.getChildren('Attribute').some((one) => pattern.test(textOf(one)));
}

/** Only for types whose other values are known, since most guesses would not compile. */
function breakResult(value: SyntaxNode, textOf: TextOf): Edit | null {
  const type = textOf(value.parent?.parent?.getChild('->')?.nextSibling);
  if (type === 'bool') return edit('returned', value, `!(${textOf(value)})`);
  if (/^[iu](\d+|size)$/.test(type)) return edit('returned', value, `(${textOf(value)}) ^ 1`);
  const hasDefault =
    /^(f32|f64|String|OsString|PathBuf|char|&('\w+ )?(str|\[.*\])|(Option|Vec|\w+Map|\w+Set)<.*)$/.test(type);
  return hasDefault && textOf(value) !== 'None' ? edit('returned', value, 'Default::default()') : null;
}
