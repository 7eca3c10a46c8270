import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Document, isAlias, isCollection, isNode, isScalar, isSeq, visit } from 'yaml';
import type { Project } from '../storage/project.ts';
import { parseLayer, readLayers } from './layers.ts';
import { combineLayers } from './load-config.ts';
import { parseYaml, readConfigText } from './read-yaml.ts';

/** A null value removes the key. */
export type ConfigChange = [path: string[], value: unknown];

/**
 * Edits a config file in place, creating it if need be, and writes nothing unless the result is valid.
 * Given the project, it also checks the result against the other layers.
 */
export function setConfigValues(file: string, values: ConfigChange[], project?: Project): void {
  const text = editedConfig(file, readConfigText(file) ?? '', values);
  const layer = parseLayer(file, text);
  if (project) combineLayers(readLayers(project, { replacement: layer }));
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, text);
}

export function editedConfig(file: string, text: string, values: ConfigChange[]): string {
  const { document } = parseYaml(file, text);
  for (const [path, value] of values) {
    if (value === null || value === undefined) removeKey(document, path);
    else setKey(document, path, value);
  }
  const edited = document.toString({
    lineWidth: 0,
    indent: /^ +(?=[^\s#])/m.exec(text)?.[0].length ?? 2,
    flowCollectionPadding: !/[:-] [[{][^\s\]}]/.test(text) || /[:-] \{ /.test(text),
  });
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited);
}

function setKey(document: Document, path: string[], value: unknown): void {
  openSections(document, path);
  const node = document.createNode(value);
  visit(node, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  replaceNode(document, path, node);
}

function removeKey(document: Document, path: string[]): void {
  if (!document.hasIn(path.slice(0, 1))) return;
  openSections(document, path);
  document.deleteIn(path);
  const section = document.getIn(path.slice(0, -1));
  const isEmpty = isCollection(section) && !isSeq(section) && section.items.length === 0;
  if (path.length > 1 && isEmpty) removeKey(document, path.slice(0, -1));
}

/** Makes each section on the way a collection of its own: it may be missing, left empty, or an alias of another. */
function openSections(document: Document, path: string[]): void {
  for (let depth = 0; depth < path.length; depth++) {
    const section = path.slice(0, depth);
    const node = document.getIn(section, true);
    if (!isCollection(node))
      replaceNode(document, section, document.createNode(isAlias(node) ? node.toJS(document) : {}));
  }
}

function replaceNode(document: Document, path: string[], node: ReturnType<Document['createNode']>): void {
  const old = document.getIn(path, true);
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore, anchor: old.anchor });
  document.setIn(path, node);
}
