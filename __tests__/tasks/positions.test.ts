import fc from 'fast-check';
import { parseTree } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { lazyTree } from '../../source/tasks/json/positions.ts';

const filler = fc.constantFrom('', ' ', '\r\n\t', ' // "a" ] {\n', '/* }, "[ */');
const tricky = fc.string({ unit: fc.constantFrom(...'"\\/*{}[],: aé😀') });
const padded = (text) => fc.tuple(filler, text, filler).map((parts) => parts.join(''));
const list = (open, member, close) =>
  fc.tuple(fc.array(member, { maxLength: 4 }), fc.boolean(), filler).map(([members, trails, gap]) => {
    return open + members.join(',') + (trails && members.length > 0 ? ',' : '') + gap + close;
  });
const quoted = tricky.map((text) => JSON.stringify(text));
const { value } = fc.letrec((tie) => {
  const property = fc.tuple(padded(quoted), tie('value')).map((pair) => pair.join(':'));
  const scalar = fc.oneof(quoted, fc.constantFrom('-1.5e3', '0', 'true', 'null'));
  return { value: padded(fc.oneof({ maxDepth: 3 }, scalar, list('[', tie('value'), ']'), list('{', property, '}'))) };
});

const outline = ({ type, offset, length, parent, children = [] }) => ({
  type: ['object', 'array', 'property'].includes(type) ? type : 'scalar',
  span: [offset, length],
  parent: parent?.offset,
  key: type === 'property' ? children[0].value : null,
  children: children.map(outline),
});

test('the lazy tree puts every value where jsonc-parser does, among comments and trailing commas', () => {
  const property = fc.property(value, (text) => {
    expect(outline(lazyTree(text))).toEqual(outline(parseTree(text, [], { allowTrailingComma: true })));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
