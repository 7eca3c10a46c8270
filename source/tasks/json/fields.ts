import type { Edit } from 'jsonc-parser';
import { plainWord } from '../status-words.ts';
import { JsonDocument } from './document.ts';
import { insertMembers, removeMember, replaceValue } from './edits.ts';
import type { JsonNode } from './positions.ts';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const plainKeys = new Map<string, string>();

/** A board repeats a few keys thousands of times. */
function plainKey(key: string): string {
  let plain = plainKeys.get(key);
  if (plain === undefined) {
    plain = plainWord(key);
    if (plainKeys.size < 1000) plainKeys.set(key, plain);
  }
  return plain;
}

let lastShape = { keys: [] as string[], byWord: new Map<string, string>() };

/** The features of a board mostly have the same keys, so they share one map. */
function byPlainKey(keys: string[]): Map<string, string> {
  if (keys.length !== lastShape.keys.length || keys.some((key, index) => key !== lastShape.keys[index]))
    lastShape = { keys, byWord: new Map(keys.map((key) => [plainKey(key), key])) };
  return lastShape.byWord;
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return value.trim();
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  if (!isRecord(value)) return String(value ?? '');
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${textOf(inner)}`)
    .join('\n');
}

export function parseFields(file: string, text: string): Fields {
  const document = new JsonDocument(file, text);
  return new Fields(document, document.value);
}

/**
 * A value in a JSON document that knows its place there. Reading is lenient: a key may be in any letter case, null
 * is the same as missing, and a lone value is a list of one.
 */
export class Fields {
  private readonly record: Record<string, unknown>;
  private keysByWord: Map<string, string> | undefined;

  constructor(
    private readonly document: JsonDocument,
    readonly value: unknown,
    private readonly parent?: Fields,
    private readonly step?: string | number,
  ) {
    this.record = isRecord(value) ? value : {};
  }

  keys(): string[] {
    return Object.keys(this.record);
  }

  /** The first of `names` that the object has, as the file spells it. */
  keyOf(...names: string[]): string | undefined {
    for (const name of names) {
      if (Object.hasOwn(this.record, name)) return name;
      this.keysByWord ??= byPlainKey(this.keys());
      const key = this.keysByWord.get(plainKey(name));
      if (key !== undefined) return key;
    }
    return undefined;
  }

  /** The value of the first of `names` that has one. */
  get(...names: string[]): unknown {
    for (const name of names) {
      const key = this.keyOf(name);
      if (key !== undefined && this.record[key] !== null) return this.record[key];
    }
    return undefined;
  }

  text(...names: string[]): string {
    return textOf(this.get(...names));
  }

  texts(...names: string[]): string[] {
    const value = this.get(...names);
    if (value === undefined) return [];
    return (Array.isArray(value) ? value : [value]).map(textOf).filter(Boolean);
  }

  child(name: string): Fields {
    return new Fields(this.document, this.get(name), this, this.keyOf(name) ?? name);
  }

  /** The elements of this list. */
  elements(): Fields[] {
    const list = this.value ?? [];
    if (!Array.isArray(list)) this.refuseType('a list', '[ ]');
    return list.map((value, index) => new Fields(this.document, value, this, index));
  }

  /** The elements of this list, which must all be objects. */
  objects(): Fields[] {
    const elements = this.elements();
    return elements.find(({ value }) => !isRecord(value))?.refuseType('an object', '{ }') ?? elements;
  }

  line(): number {
    return this.document.lineAt(this.offset());
  }

  refuse(message: string, fix: string): never {
    return this.document.refuse(this.offset(), message, fix);
  }

  /** Sets keys of this object. Undefined values, and those that the file has already, are left alone. */
  set(values: Record<string, unknown>): Edit[] {
    const changed = Object.entries(values)
      .filter(([key, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(this.get(key)))
      .map(([key, value]) => ({ key, value, node: this.child(key).node() }));
    const object = changed.length > 0 && this.node();
    if (!object) return [];
    const { text } = this.document;
    const missing = changed.filter(({ node }) => !node);
    return [
      ...changed.flatMap(({ node, value }) => (node ? [replaceValue(text, node, value)] : [])),
      ...insertMembers(text, object, missing),
    ];
  }

  /** Adds to this list, which is made if it is missing. */
  insert(values: unknown[], before?: Fields): Edit[] {
    if (values.length === 0) return [];
    const node = this.node();
    if (node?.type !== 'array') return this.parent?.set({ [String(this.step)]: values }) ?? [];
    const members = values.map((value) => ({ value }));
    return insertMembers(this.document.text, node, members, before?.node());
  }

  span(): { start: number; end: number; group: number } | null {
    const node = this.node();
    return node ? { start: node.offset, end: node.offset + node.length, group: node.parent?.offset ?? 0 } : null;
  }

  swapKey(key: string, other: this): Edit[] {
    const take = (to: Fields, from: Fields) =>
      from.get(key) === undefined ? to.child(key).remove() : to.set({ [key]: from.get(key) });
    return [...take(this, other), ...take(other, this)];
  }

  remove(): Edit[] {
    const node = this.node();
    return node ? removeMember(this.document.text, node.parent?.type === 'property' ? node.parent : node) : [];
  }

  private refuseType(expected: string, brackets: string): never {
    const found = JSON.stringify(this.value).slice(0, 40);
    return this.refuse(`expected ${expected}, found ${found}`, `Write it as ${expected}, in ${brackets}`);
  }

  private offset(): number {
    return this.node()?.offset ?? this.parent?.offset() ?? 0;
  }

  private node(): JsonNode | undefined {
    if (!this.parent) return this.document.tree;
    const siblings = this.parent.node()?.children;
    if (typeof this.step === 'number') return siblings?.[this.step];
    // Of a repeated key, reading takes the last.
    return siblings?.findLast(({ children }) => children[0]?.value === this.step)?.children[1];
  }
}
