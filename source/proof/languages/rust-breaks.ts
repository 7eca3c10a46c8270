// The breaks of Rust. The syntax alone must tell that one will compile, since each that does not costs a build.

import type { SyntaxNode } from '@lezer/common';
import { ancestorOf, breakToken, type Edit, editOf, negate, type TextOf } from './language.ts';
import { attributesOf, partsOf } from './rust-syntax.ts';

const INTEGER = /^[iu](\d+|size)$/;
const HAS_DEFAULT =
  /^(f32|f64|char|String|OsString|PathBuf|Duration|&('\w+ )?(str|\[.*\])|(Vec|VecDeque|(Hash|BTree)(Map|Set))<.*|Cow<.*\bstr>)$/s;
const IS_EMPTY = /^(""|0\.0|&\[\]|vec!\[\]|[\w:]+::(new|default)\(\)|""\.\w+\(\)|Duration::ZERO)$/;
const DIVERGES = /^(return|break|continue)\b|^(panic|unreachable|todo|unimplemented|bail)!|^[\w:]*\b(exit|abort)\(/;
const ONLY_SAVES_MEMORY = /^(\w+::)*drop\(|^[\w.]+\.(reserve|shrink_to)\w*\(/;
const PREDICATE =
  /^(is_(some|none|ok|err|empty|ascii\w*|alpha\w+|whitespace|(some|ok)_and)|(starts|ends)_with|contains(_key)?|any|all)$/;
/** Each has the signature of its opposite. */
const OPPOSITE_METHODS = new Map(
  [
    ['min', 'max'],
    ['first', 'last'],
    ['find', 'rfind'],
    ['trim_start', 'trim_end'],
    ['strip_prefix', 'strip_suffix'],
    ['split_once', 'rsplit_once'],
    ['to_lowercase', 'to_uppercase'],
    ['to_ascii_lowercase', 'to_ascii_uppercase'],
    ...['checked', 'saturating', 'wrapping'].map((how) => [`${how}_add`, `${how}_sub`]),
  ].flatMap(([one = '', other = '']): [string, string][] => [
    [one, other],
    [other, one],
  ]),
);

export function breakAt(node: SyntaxNode, textOf: TextOf): Edit | null {
  const { name, parent, prevSibling } = node;
  if (/^(If|While)Expression$/.test(name) && (node.getChild('LetDeclaration') || node.getChild('LetChain')))
    return editOf('condition', node, node.getChild('else') ? textOf(node.lastChild) : '{}');
  if (name === 'MatchArm') return skipArm(node, textOf);
  if (name === 'ExpressionStatement' || (name === 'MacroInvocation' && node.lastChild?.name === ';'))
    return canGo(node, textOf) ? editOf('statement', node, '') : null;
  if (name.endsWith('Op')) return breakOperator(node, textOf);
  if (!node.type.is('Expression') || !parent) return null;
  if (/^(if|while)$/.test(prevSibling?.name ?? '')) return negate(node, textOf);
  const type = typeOf(node, textOf);
  const other = type === null ? undefined : otherValue(type, node, textOf);
  return editOf('returned', node, other) ?? breakValue(node, textOf);
}

export function breakBody(node: SyntaxNode, textOf: TextOf): Edit | null {
  const body = node.getChild('Block');
  const statements = partsOf(body).map(textOf);
  if (!body || statements.every((text) => DIVERGES.test(text) || /^(\w+::)*\w+!/.test(text))) return null;
  const type = returnTypeOf(node, textOf) ?? '()';
  const value = valuesOf(type, node, textOf).find((one) => statements.join() !== one);
  return value ? editOf('body', body, value === '()' ? '{}' : `{ ${value} }`) : null;
}

function breakOperator(node: SyntaxNode, textOf: TextOf): Edit | null {
  const joinsText = /^\+=?$/.test(textOf(node)) && /^(&|r?#*")|\.as_str\(\)$/.test(textOf(node.nextSibling));
  return joinsText ? null : breakToken(node, textOf);
}

/** For an expression whose own form tells its type. */
function breakValue(node: SyntaxNode, textOf: TextOf): Edit | null {
  const [text, around] = [textOf(node), node.parent?.name ?? ''];
  if (node.name === 'MacroInvocation') {
    if (text.startsWith('matches!')) return editOf('returned', node, `!${text}`);
    if (/^vec!\[\s*[^\s\]]/.test(text)) return editOf('statement', node, 'vec![]');
    return text.startsWith('format!') ? editOf('text', node, 'format!("")') : null;
  }
  if (node.name === 'CallExpression') return breakCall(node, textOf);
  if (node.name === 'Char') return editOf('text', node, text.replace(/'.*/s, text.endsWith("X'") ? "'Y'" : "'X'"));
  if (node.name === 'ScopedIdentifier' && !/^(CallExpression|GenericFunction|MacroInvocation)$/.test(around)) {
    const others = variantsOf(text.replace(/::\w+$/, ''), node, textOf);
    return others.includes(text) ? editOf('constant', node, others.filter((one) => one !== text)[0]) : null;
  }
  // A switch would change the type of a number that is cast. The parser sees most casts as fields.
  const outer = around === 'UnaryExpression' ? node.parent?.parent?.name : around;
  const isCast = /^(Integer|Float)$/.test(node.name) && /^(Field|TypeCast)Expression$/.test(outer ?? '');
  return isCast || around.endsWith('Pattern') ? null : breakToken(node, textOf);
}

function breakCall(node: SyntaxNode, textOf: TextOf): Edit | null {
  const text = textOf(node);
  // Inside a switch, a temporary would not live as long as what borrows it.
  if (/^Some\([^&]*$/.test(text) && !/\.(as_|trim)/.test(text)) return editOf('statement', node, 'None');
  const method = node.firstChild?.getChild('FieldIdentifier');
  if (!method || node.firstChild?.name !== 'FieldExpression') return null;
  const name = textOf(method);
  if (PREDICATE.test(name)) return isOperand(node) ? null : editOf('returned', node, `!${text}`);
  if (/^(len|count)$/.test(name) && text.endsWith('()')) return editOf('constant', node, `(${text} + 1)`);
  const opposite = OPPOSITE_METHODS.get(name);
  const [before, after] = [textOf({ from: node.from, to: method.from }), textOf({ from: method.to, to: node.to })];
  // An iterator has `last` but no `first`, and a call in the midst of a chain has temporaries to borrow from.
  const isRisky = name === 'last' || (/^(first|r?find|trim|strip|r?split)/.test(name) && /[)\]]\s*\.$/.test(before));
  const isOwn = opposite && textOf(ancestorOf(node, /^SourceFile$/)).includes(`fn ${name}(`);
  return opposite && !isRisky && !isOwn ? editOf('statement', node, before + opposite + after) : null;
}

function isOperand({ parent }: SyntaxNode): boolean {
  return /^(Unary|Field)Expression$/.test(parent?.name ?? '');
}

/** Lets the arm's cases fall to a later one that takes all. */
function skipArm(arm: SyntaxNode, textOf: TextOf): Edit | null {
  const [pattern] = partsOf(arm);
  const last = arm.parent?.getChildren('MatchArm').at(-1);
  const takesAll = last && last.from > arm.from && /^(_|[a-z]\w*) *=>/.test(textOf(last));
  if (!pattern || !takesAll || arm.getChild('Guard')) return null;
  const isSame = textOf(partsOf(arm).at(-1)) === textOf(partsOf(last).at(-1));
  return isSame ? null : editOf('statement', pattern, `${textOf(pattern)} if false`);
}

function canGo(statement: SyntaxNode, textOf: TextOf): boolean {
  const [inner] = statement.name === 'MacroInvocation' ? [statement] : partsOf(statement);
  if (!inner) return false;
  const text = textOf(inner);
  if (inner.name === 'ForExpression') return true;
  if (statement.lastChild?.name !== ';') return false;
  if (DIVERGES.test(text)) {
    const branch = statement.parent?.parent;
    const isAlone = branch?.name === 'IfExpression' && !branch.getChild('else') && branch.parent?.name !== branch.name;
    // What the statements before it have moved would be missed after the branch.
    return isAlone && partsOf(statement.parent).length === 1;
  }
  return isOnlyAnEffect(inner, textOf);
}

function isOnlyAnEffect(inner: SyntaxNode, textOf: TextOf): boolean {
  const text = textOf(inner);
  if (inner.name === 'MacroInvocation') return /^(print|write)(ln)?!|^ensure!/.test(text);
  if (inner.name !== 'AssignmentExpression')
    return /^(Call|Try|Await)Expression$/.test(inner.name) && !ONLY_SAVES_MEMORY.test(text);
  // The compiler must see that a variable with no value yet gets one.
  const variable = /^(\w+) =/.exec(text)?.[1];
  const declared = new RegExp(`\\blet (mut )?${variable}(:[^=;]*)?;`);
  return !variable || !declared.test(textOf(ancestorOf(inner, /^FunctionItem$/)));
}

function returnTypeOf(node: SyntaxNode | null, textOf: TextOf): string | null {
  return textOf(node?.getChild('->')?.nextSibling) || null;
}

/** The type that a signature or a `let` gives to the place where the expression stands. */
function typeOf(node: SyntaxNode, textOf: TextOf): string | null {
  const { parent } = node;
  if (!parent) return null;
  const isLast = (child: SyntaxNode) => partsOf(parent).at(-1)?.from === child.from;
  switch (parent.name) {
    case 'FunctionItem':
      return returnTypeOf(parent, textOf) ?? '()';
    case 'ClosureExpression':
      return returnTypeOf(parent, textOf);
    case 'ForExpression':
    case 'WhileExpression':
    case 'LoopExpression':
      return node.name === 'Block' ? '()' : null;
    case 'ReturnExpression':
      return returnTypeOf(ancestorOf(node, /^(FunctionItem|ClosureExpression|AsyncBlock)$/), textOf);
    case 'LetDeclaration':
      return node.prevSibling?.name === '=' ? textOf(parent.getChild(':')?.nextSibling) || null : null;
    case 'ExpressionStatement':
      // The grammar takes the semicolon after a block for a statement of its own.
      return [parent.lastChild, parent.nextSibling].some((end) => textOf(end) === ';') ? null : typeOf(parent, textOf);
    case 'Block':
      if (isLast(node)) return typeOf(parent, textOf);
      // It may be the last one once the compiler has left out those for other settings.
      return node.getChild('Attribute') ? null : '()';
    case 'UnsafeBlock':
    case 'MatchArm':
      return isLast(node) ? typeOf(parent, textOf) : null;
    case 'MatchBlock':
      return parent.parent && typeOf(parent.parent, textOf);
    case 'IfExpression':
      return /^(Block|IfExpression)$/.test(node.name) ? typeOf(parent, textOf) : null;
    case 'ArgList': {
      const call = parent.parent;
      const outer = call && /^(Ok|Some)$/.test(textOf(call.firstChild)) && typeOf(call, textOf);
      return outer ? (argumentsOf(outer, /^(Result|Option)$/)[0] ?? null) : null;
    }
    default:
      return null;
  }
}

/** The first type argument and the rest, if the type has that name. */
function argumentsOf(type: string, name: RegExp): string[] {
  const [, outer = '', list = ''] = /^(?:\w+::)*(\w+)<(.*)>$/s.exec(type.replace(/fmt::Result$/, 'Result<()>')) ?? [];
  if (!name.test(outer)) return [];
  let depth = 0;
  const end = list.split('').findIndex((mark) => {
    depth += Number('<(['.includes(mark)) - Number('>)]'.includes(mark));
    return mark === ',' && depth === 0;
  });
  return (end < 0 ? [list] : [list.slice(0, end), list.slice(end + 1)]).map((part) => part.trim());
}

function otherValue(type: string, node: SyntaxNode, textOf: TextOf): string | undefined {
  const text = textOf(node);
  // Each branch has a break of its own.
  if (/Block$|^(If|Match|Loop|While|For)Expression$/.test(node.name) || DIVERGES.test(text)) return undefined;
  if (type === 'bool') return node.getChild('CompareOp') ? undefined : `!(${text})`;
  if (INTEGER.test(type)) return node.name === 'Integer' ? undefined : `${type}::wrapping_add(${text}, 1)`;
  if (type === '()') return isOnlyAnEffect(node, textOf) ? '()' : undefined;
  if (text.startsWith('Ok(')) {
    const [inner] = partsOf(node.getChild('ArgList'));
    if (!inner || breakAt(inner, textOf)) return undefined;
    return valuesOf(type, node, textOf).find((value) => value.startsWith('Err('));
  }
  if (IS_EMPTY.test(text)) return type === 'String' ? 'String::from("X")' : undefined;
  const isOwn = (value: string) => value.replace(/\w+::/g, '') === text.replace(/\w+::/g, '');
  return valuesOf(type, node, textOf).find((value) => !isOwn(value));
}

/** Values that are sure to have the type. */
function valuesOf(type: string, near: SyntaxNode, textOf: TextOf): string[] {
  if (type === '()') return ['()'];
  if (type === 'bool') return ['false', 'true'];
  if (INTEGER.test(type)) return ['0', '1'];
  if (HAS_DEFAULT.test(type.replace(/^(\w+::)+/, ''))) return ['Default::default()'];
  const [[some], [ok, error = '']] = [argumentsOf(type, /^Option$/), argumentsOf(type, /^Result$/)];
  if (some) return ['None', ...valuesOf(some, near, textOf).map((value) => `Some(${value})`)];
  if (ok)
    return [
      ...valuesOf(ok, near, textOf).map((value) => `Ok(${value})`),
      ...variantsOf(error, near, textOf).map((value) => `Err(${value})`),
    ];
  const variants = variantsOf(type, near, textOf);
  const item = definitionOf(type, near, textOf)?.parent;
  const derives = item && attributesOf(item, textOf).some((one) => /^#\[derive\(.*\bDefault\b/s.test(one));
  return variants.length === 0 && derives ? ['Default::default()'] : variants;
}

/** Those with no fields, of an enum in the same module. */
function variantsOf(type: string, near: SyntaxNode, textOf: TextOf): string[] {
  const variants = definitionOf(type, near, textOf)?.getChild('EnumVariantList')?.getChildren('EnumVariant') ?? [];
  return variants
    .filter((variant) => !/[({]/.test(textOf(variant)) && !/^#\[cfg/.test(textOf(variant.prevSibling)))
    .map((variant) => `${type}::${textOf(variant.getChild('Identifier'))}`);
}

function definitionOf(type: string, near: SyntaxNode, textOf: TextOf): SyntaxNode | undefined {
  const name =
    type === 'Self'
      ? textOf(
          ancestorOf(near, /^ImplItem$/)
            ?.getChildren('Type')
            .at(-1),
        )
      : type;
  if (!/^[A-Z]\w*$/.test(name)) return undefined;
  const module = ancestorOf(near, /^(ModItem|SourceFile)$/);
  return partsOf(module?.getChild('DeclarationList') ?? module)
    .flatMap((item) => (item.name === 'AttributeItem' ? (item.lastChild ?? []) : item))
    .find((item) => /^(Enum|Struct)Item$/.test(item.name) && textOf(item.getChild('TypeIdentifier')) === name);
}
