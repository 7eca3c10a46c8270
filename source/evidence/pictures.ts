// Keeps the pictures of one run of the checks, within bounds.

import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { CheckResult } from '../model/kept-checks.ts';
import { dataPaths, despiteClean } from '../storage/data-folder.ts';
import type { Project } from '../storage/project.ts';
import { isInside, safeName } from '../text/names.ts';
import { MEGABYTE } from '../text/quantities.ts';

const MOST_IN_CHECK = 8;
const LARGEST = 5 * MEGABYTE;
const ROOM = 40 * MEGABYTE;

/** How each kind of file begins. SVG is left out, since it can hold a script. */
const SIGNATURES = { png: /^\x89PNG\r\n/, jpg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };

type KeptPictures = Pick<CheckResult, 'pictures' | 'picturesLeftOut'>;

export class PictureStore {
  #room = ROOM;
  #count = 0;

  /** The paths that it gives are from `root`. */
  constructor(
    readonly root: string,
    readonly folder: string,
  ) {}

  keepScreenshot(bytes: Uint8Array): KeptPictures {
    const kept = this.#keep('page', Buffer.from(bytes));
    return { pictures: kept ? [kept] : [], picturesLeftOut: Number(!kept) };
  }

  /** For the folder that a command has had as HARNESS_EVIDENCE. Whatever that command started must have ended. */
  keepFilesIn(folder: string): KeptPictures {
    const names = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
    const pictures: string[] = [];
    for (const name of names) {
      const bytes = pictures.length < MOST_IN_CHECK && readPlainFile(join(folder, name));
      const kept = bytes && this.#keep(name.replace(/\.\w+$/, ''), bytes);
      if (kept) pictures.push(kept);
    }
    return { pictures, picturesLeftOut: names.length - pictures.length };
  }

  #keep(name: string, bytes: Buffer): string | null {
    const extension = extensionOf(bytes);
    if (!extension || bytes.length > Math.min(LARGEST, this.#room)) return null;
    this.#room -= bytes.length;
    const file = join(this.folder, `${String(++this.#count).padStart(2, '0')}-${safeName(name)}.${extension}`);
    despiteClean(() => {
      mkdirSync(this.folder, { recursive: true });
      hideFromGit(dirname(this.folder));
      writeFileSync(file, bytes);
    });
    return relative(this.root, file);
  }
}

/** The user may have chosen to let git see the data folder. */
export function hideFromGit(folder: string): void {
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** A picture that was kept. Null if it has been pruned, or is now anything but a raster image in the evidence folder. */
export function readPicture(project: Project, path: string): { type: string; bytes: Buffer } | null {
  const [file, { evidence }] = [join(project.root, path), dataPaths(project)];
  const isKept = existsSync(file) && existsSync(evidence) && isInside(realpathSync(file), realpathSync(evidence));
  const bytes = isKept ? readPlainFile(file) : null;
  const extension = bytes && extensionOf(bytes);
  return extension ? { type: `image/${extension.replace('jpg', 'jpeg')}`, bytes } : null;
}

function extensionOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 12);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

/** We are not confined, so a link of either kind could have us copy a file that the command itself may not read. */
function readPlainFile(file: string): Buffer | null {
  let descriptor: number;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return null;
  }
  try {
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.nlink === 1 && stats.size <= LARGEST ? readFileSync(descriptor) : null;
  } finally {
    closeSync(descriptor);
  }
}
