import { Lexer, type MarkedToken, type Token } from 'marked';
import type { ThemeRole } from '../theme.ts';
import { type Line, muted, span } from './line.ts';

// Markdown is read a line at a time, so that a stream's earlier lines never change and cost nothing to keep.
export const FENCE = /^\s*(```|~~~)/;
const BLOCK_MARK = /^(\s*)(#{1,6} +|[-*+] +|> ?)?(.*)$/s;
const INLINE_ROLES: Partial<Record<string, ThemeRole>> = { strong: 'strong', em: 'emphasis', link: 'link' };

function inline(tokens: Token[], role: ThemeRole): Line {
  return (tokens as MarkedToken[]).flatMap((token) => {
    if (token.type === 'codespan') return [span(token.text, 'code')];
    const inner = INLINE_ROLES[token.type];
    if (!inner || !('tokens' in token)) return [span(token.type === 'escape' ? token.text : token.raw, role)];
    const target = token.type === 'link' && token.raw.startsWith('[') ? [span(` (${token.href})`, 'muted')] : [];
    return [...inline(token.tokens ?? [], inner), ...target];
  });
}

export function markdownLine(text: string, isCode: boolean): Line {
  if (isCode) return [muted('│ '), span(text, 'code')];
  const [, indent = '', mark = '', rest = ''] = BLOCK_MARK.exec(text) ?? [];
  const styled = (role: ThemeRole) => (/[*`[\\]/.test(rest) ? inline(Lexer.lexInline(rest), role) : [span(rest, role)]);
  if (mark.startsWith('#')) return styled('heading');
  if (mark === '') return [span(indent), ...styled('text')];
  return [span(`${indent}${mark.startsWith('>') ? '│' : '•'} `, 'muted'), ...styled('text')];
}

export function markdownLines(text: string): Line[] {
  let isCode = false;
  return text
    .trim()
    .split(/\r?\n/)
    .flatMap((line) => {
      if (!FENCE.test(line)) return [markdownLine(line, isCode)];
      isCode = !isCode;
      return [];
    });
}
