import { type Document, isAlias, isCollection, isNode, isScalar, isSeq, visit } from 'yaml';
import { UsageError } from '../errors.ts';
import type { Persona } from '../model/replies.ts';
import type { Project } from '../storage/project.ts';
import { writeText } from '../text/write-text.ts';
import { dotted } from './key-paths.ts';
import { parseLayer, readLayers } from './layers.ts';
import { combineLayers } from './load-config.ts';
import { parseYaml, readConfigText } from './read-yaml.ts';
import { referenceFaults } from './reference-faults.ts';
import { PROVIDER_SPECIFIC } from './resolve-route.ts';
import type { Config } from './schema.ts';

/** A null value removes the key. */
export type ConfigChange = [path: string[], value: unknown];

/**
 * Edits a config file in place, creating it if need be, and writes nothing unless the result is valid.
 * Given the project, it also checks the result against the other layers.
 */
export function setConfigValues(
  file: string,
  values: ConfigChange[],
  project?: Project,
  faultsOf = referenceFaults,
): void {
  const text = editedConfig(file, readConfigText(file) ?? '', values);
  const layer = parseLayer(file, text);
  if (project) combineLayers(readLayers(project, { replacement: layer }), faultsOf);
  writeText(file, text);
}

function editedConfig(file: string, text: string, values: ConfigChange[]): string {
  const { document } = parseYaml(file, text);
  const indent = /^ +(?=[^\s#])/m.exec(text)?.[0].length ?? 2;
  const print = () => document.toString({ lineWidth: 0, indent, indentSeq: !/^- /m.test(text) }).split('\n');
  const untouched = new Set(print());
  for (const [path, value] of values) {
    if (value === null || value === undefined) removeKey(document, path);
    else setKey(document, path, value);
  }
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const asTyped = linesByShape(text.slice(mark.length));
  const lines = print().map((line) => (untouched.has(line) && asTyped.get(shapeOf(line))) || line);
  return mark + lines.join(text.includes('\r\n') ? '\r\n' : '\n');
}

/** The printer respaces brackets and aligned comments. This finds the user's own spelling of a line, where only one fits. */
function linesByShape(text: string): Map<string, string | null> {
  const lines = new Map<string, string | null>();
  for (const line of new Set(text.split(/\r?\n/))) lines.set(shapeOf(line), lines.has(shapeOf(line)) ? null : line);
  return lines;
}

function shapeOf(line: string): string {
  return `${line.search(/\S/)} ${line.replace(/\s/g, '')}`;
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
    if (isSeq(node) && !(Number(path[depth]) <= node.items.length)) {
      throw new UsageError(
        `${dotted(section)} is a list of ${node.items.length}, with no item "${path[depth]}". Count from 0.`,
      );
    }
    if (!isCollection(node))
      replaceNode(document, section, document.createNode(isAlias(node) ? node.toJS(document) : {}));
  }
}

function replaceNode(document: Document, path: string[], node: ReturnType<Document['createNode']>): void {
  const old = document.getIn(path, true);
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore, anchor: old.anchor });
  document.setIn(path, node);
}

export type RouteTarget = Persona | 'default';
type RouteSettings = Config['default'];

/** The edits that give a persona, or the default, these settings. What was meant for its old provider is removed. */
export function routeChanges(config: Config, target: RouteTarget, settings: RouteSettings): ConfigChange[] {
  const path = target === 'default' ? ['default'] : ['personas', target];
  const current = (target === 'default' ? undefined : config.personas[target]?.provider) ?? config.default.provider;
  const isRerouted = (settings.provider ?? current) !== current;
  const stale = isRerouted ? PROVIDER_SPECIFIC.filter((key) => settings[key] === undefined) : [];
  return [...changesUnder(path, settings), ...stale.map((key): ConfigChange => [[...path, key], null])];
}

export function changesUnder(path: string[], settings: object): ConfigChange[] {
  return Object.entries(settings).flatMap(([key, value]): ConfigChange[] =>
    value === undefined ? [] : [[[...path, key], value]],
  );
}
