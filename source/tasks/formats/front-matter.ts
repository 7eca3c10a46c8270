// The flat YAML of Backlog.md. A YAML library would refuse its `assignee: @name`, and would slow every `status`.

import { parse } from 'jsonc-parser';

export interface YamlField {
  /** The offsets of its value, from just after the colon. */
  start: number;
  end: number;
  text: string;
  list: string[];
}

function scalar(raw: string): string {
  const text = raw
    .replace(/^\s*[>|][+-]?(?=\s)/, '')
    .trim()
    .replace(/\s*\n\s*/g, ' ');
  if (text.startsWith('"')) return String(parse(text.replace(/\\U(\w{8})/g, character)) ?? '');
  const quoted = /^'((?:[^']|'')*)'/.exec(text)?.[1];
  return quoted?.replaceAll("''", "'") ?? (/^\s*[>|]/.test(raw) ? text : text.replace(/(?:^|\s)#.*|^(?:null|~)$/, ''));
}

function character(escaped: string, hex: string): string {
  const code = Number.parseInt(hex, 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : escaped;
}

function list(raw: string): string[] {
  const inline = /^\s*\[(.*)\]/s.exec(raw)?.[1];
  const items = inline?.match(/"[^"]*"|'[^']*'|[^,\s][^,]*/g) ?? (inline === undefined ? raw.split(/^[ \t]*- /m) : []);
  return items.map(scalar).filter(Boolean);
}

/** The top-level keys, in `yaml`, which starts at `offset` in its file. */
export function readYamlFields(yaml: string, offset = 0): Map<string, YamlField> {
  const fields = new Map<string, YamlField>();
  for (const { 1: key = '', 2: raw = '', index } of yaml.matchAll(/^\uFEFF?([\w-]+):(.*(?:\r?\n(?:[ \t]|- ).*)*)/gm)) {
    const start = offset + yaml.indexOf(':', index) + 1;
    fields.set(key, { start, end: start + raw.length, text: scalar(raw), list: list(raw) });
  }
  return fields;
}

/** Null if the text has none. `end` is the offset of its closing line. */
export function readFrontMatter(text: string): { fields: Map<string, YamlField>; end: number } | null {
  const [, opener, yaml = ''] = /^(\uFEFF?---[ \t]*\r?\n)(.*?\n)---/s.exec(text) ?? [];
  return opener ? { fields: readYamlFields(yaml, opener.length), end: opener.length + yaml.length } : null;
}
