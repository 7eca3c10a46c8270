import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import chalk, { backgroundColorNames, type ChalkInstance, foregroundColorNames } from 'chalk';
import { type ParseError, parse } from 'jsonc-parser';
import { FileError, UsageError } from '../errors.ts';
import { PERSONAS } from '../model/replies.ts';
import { packageFile } from '../package-files.ts';
import { userFolders } from '../storage/project.ts';
import { readText } from '../text/read-text.ts';

const ROLES = [
  ...(['text', 'muted', 'strong', 'emphasis', 'heading', 'code', 'link', 'accent', 'key', 'border', 'focus'] as const),
  ...(['selected', 'cursor', 'match', 'good', 'warning', 'bad', 'added', 'removed', 'gates'] as const),
  ...(['keyword', 'string', 'number', 'comment', 'name'] as const),
  ...PERSONAS,
];
export type ThemeRole = (typeof ROLES)[number];

export function roleOf(actor: string): ThemeRole {
  return PERSONAS.find((persona) => persona === actor) ?? 'gates';
}

export interface Theme {
  name: string;
  ascii: boolean;
  styles: Partial<Record<string, Style>>;
}

interface Style {
  paint: ChalkInstance;
  /** What Ink needs to draw a border in this style. */
  border: { borderColor?: string; borderDimColor?: boolean };
}

const EFFECTS = ['bold', 'dim', 'italic', 'underline', 'inverse'] as const;

const themeFolders = () => [join(userFolders().config, 'themes'), packageFile('themes')];

export function themeNames(): string[] {
  const files = themeFolders().flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []));
  return [...new Set(files.filter((file) => file.endsWith('.json')).map((file) => basename(file, '.json')))].sort();
}

/** Loads a theme by its name, or by the path of its file. The default theme fills in the roles that it leaves out. */
export function loadTheme(name: string, root: string, env = process.env): Theme {
  const places = name.endsWith('.json')
    ? [resolve(root, name), resolve(name)]
    : themeFolders().map((folder) => join(folder, `${name.toLowerCase()}.json`));
  const file = places.find(existsSync);
  if (!file) throw new UsageError(`There is no theme "${name}". Name a .json file, or ${themeNames().join(', ')}.`);
  const theme = readTheme(file);
  const styles = env.NO_COLOR
    ? readTheme(packageFile('themes/mono.json')).styles
    : { ...readTheme(packageFile('themes/default.json')).styles, ...theme.styles };
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || 'UTF-8';
  return { name, styles, ascii: theme.ascii || !/utf-?8/i.test(locale) };
}

function readTheme(file: string): Omit<Theme, 'name'> {
  const text = (readText(file, 1) ?? '').replace(/^\uFEFF/, '');
  const refuse = (offset: number, message: string, fix: string) =>
    new FileError([{ file, line: text.slice(0, Math.max(0, offset)).split('\n').length, message, fix }]);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0 || typeof json !== 'object' || json === null || Array.isArray(json)) {
    throw refuse(errors[0]?.offset ?? 0, 'this is not a JSON object', 'Write it as { "accent": "bold cyan" }');
  }
  const theme: Omit<Theme, 'name'> = { ascii: false, styles: {} };
  for (const [key, value] of Object.entries(json)) {
    const role = key.toLowerCase();
    const offset = text.indexOf(`"${key}"`);
    if (value === null) continue;
    if (role === 'ascii' && typeof value === 'boolean') {
      theme.ascii = value;
      continue;
    }
    if (!ROLES.some((known) => known === role)) {
      throw refuse(offset, `"${key}" is not a role`, `Use "ascii": true, or one of ${ROLES.join(', ')}`);
    }
    const style = typeof value === 'string' ? styleOf(value) : null;
    if (!style) throw refuse(offset, `${JSON.stringify(value)} is not a style`, 'Write one like "bold red on-#202020"');
    theme.styles[role] = style;
  }
  return theme;
}

function styleOf(words: string): Style | null {
  const style: Style = { paint: chalk, border: {} };
  for (const word of words.toLowerCase().match(/\S+/g) ?? []) {
    const effect = EFFECTS.find((name) => name === word);
    const [, isBackground, colour = ''] = /^(on-)?(.*)$/.exec(word) ?? [];
    const name = foregroundColorNames.find((known) => known.toLowerCase() === colour);
    const background = backgroundColorNames.find((known) => known.toLowerCase() === `bg${colour}`);
    const { paint } = style;
    if (effect) style.paint = paint[effect];
    else if (name && background) style.paint = paint[isBackground ? background : name];
    else if (/^#[0-9a-f]{6}$/.test(colour)) style.paint = isBackground ? paint.bgHex(colour) : paint.hex(colour);
    else return null;
    if (effect === 'dim') style.border.borderDimColor = true;
    if (!effect && !isBackground) style.border.borderColor = name ?? colour;
  }
  return style;
}
