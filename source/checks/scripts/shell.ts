// Enough of the shell's grammar to see which programs a script calls. Commands keep their spelling, since users read them.

const WORD = String.raw`(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\([^()]*\)|\d?>&\d|\\.|[^\s"';&|\\])+`;
const TOKEN = new RegExp(String.raw`#[^\n]*|&&|\|\||[;&|\n]|${WORD}`, 'g');
const SEPARATOR = /^(&&|\|\||[;&|\n])$/;
export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

export interface SimpleCommand {
  text: string;
  /** Without their quotes. */
  words: string[];
  /** What joins it to the next command. */
  separator: string;
}

export function splitCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let tokens: string[] = [];
  for (const token of `${script.replace(/\\\n/g, ' ')}\n`.match(TOKEN) ?? []) {
    if (token.startsWith('#')) continue;
    if (!SEPARATOR.test(token)) tokens.push(token);
    else if (tokens.length > 0) {
      commands.push({ text: tokens.join(' '), words: tokens.map(unquote), separator: token });
      tokens = [];
    }
  }
  return commands;
}

function unquote(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
}

/** Quotes only what needs it, where shell-quote also escapes `=`, `:` and `@`. */
export function quoteWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function inFolder(path: string, command: string): string {
  return path === '.' ? command : `cd ${quoteWord(path.startsWith('-') ? `./${path}` : path)} && ${command}`;
}

/** Separates the words that are no flags from the values of the flags that `valued` matches. */
export function readFlags(words: string[], valued: RegExp): { plain: string[]; values(flag: RegExp): string[] } {
  const plain: string[] = [];
  const flags: [flag: string, value: string][] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [flag = '', ...value] = word.split('=');
    if (!word.startsWith('-')) plain.push(word);
    else flags.push([flag, value.length === 0 && valued.test(flag) ? (rest.shift() ?? '') : value.join('=')]);
  }
  return { plain, values: (wanted) => flags.filter(([flag]) => wanted.test(flag)).map(([, value]) => value) };
}
