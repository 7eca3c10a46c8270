type Piece = string | null | undefined | false;

export function joinParts(...parts: Piece[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Nothing at all, if there is nothing to say. */
export function section(heading: string, ...parts: Piece[]): string {
  const body = joinParts(...parts).trim();
  return body && `## ${heading}\n\n${body}`;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function numbered(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n');
}

/** In a fence longer than any that the text holds. */
export function fenced(text: string, language = ''): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return text.trim() && `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
