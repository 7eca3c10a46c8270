import { common, createLowlight } from 'lowlight';

type Role = 'keyword' | 'string' | 'number' | 'comment' | 'name' | 'text';
type Line = { text: string; role: Role }[];

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** Minified code is slow to colour, and no easier to read for it. */
const MOST_CHARACTERS = 20_000;

const ROLES: Partial<Record<string, Role>> = {
  'hljs-keyword': 'keyword',
  'hljs-name': 'keyword',
  'hljs-selector-tag': 'keyword',
  'hljs-string': 'string',
  'hljs-regexp': 'string',
  'hljs-number': 'number',
  'hljs-literal': 'number',
  'hljs-comment': 'comment',
  'hljs-title': 'name',
  'hljs-section': 'name',
  'hljs-attr': 'name',
  'hljs-subst': 'text',
};

/** The same lines, coloured as the language that the file's name suggests. */
export function colourLines(texts: string[], path: string): Line[] {
  const language = path.split(/[./]/).at(-1) ?? '';
  const code = texts.join('\n');
  if (!lowlight.registered(language) || code.length > MOST_CHARACTERS)
    return texts.map((text) => [{ text, role: 'text' }]);

  const lines: Line[] = [[]];
  function add(node: Node, role: Role): void {
    if (node.type === 'element') {
      const [name = ''] = String(node.properties.className).split(',');
      for (const child of node.children) add(child, ROLES[name] ?? role);
    } else if (node.type === 'text') {
      const [first = '', ...later] = node.value.split('\n');
      lines.at(-1)?.push({ text: first, role });
      lines.push(...later.map((text) => [{ text, role }]));
    }
  }
  for (const node of lowlight.highlight(language, code).children) add(node, 'text');
  return lines;
}
