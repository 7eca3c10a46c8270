import { hash } from 'node:crypto';

export function shortHash(text: string): string {
  return hash('sha256', text).slice(0, 8);
}

/** One path segment or ref component. Plain ids stay as they are; others get a hash, so that no two collide. */
export function safeName(text: string): string {
  const plain = text
    .replace(/[^A-Za-z0-9_]+/g, '-')
    .slice(0, 60)
    .replace(/^-|-$/g, '');
  return plain === text && plain !== '' ? plain : `${plain || 'id'}-${shortHash(text)}`;
}

export function isInside(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** A command that we suggest must be safe to paste, so the placeholder replaces a name that a shell could act on. */
export function pasteable(name: string, placeholder: string): string {
  return /^[\w@./-]+$/.test(name) ? name : placeholder;
}
