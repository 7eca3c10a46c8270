// What the Gitea rig and the GitHub mock share, so that one scenario runs against both.
import { scratch } from './scratch.ts';

/** The maintainer owns every repository, and the colleague may write to it. The others may only read. */
export const PEOPLE = ['maintainer', 'colleague', 'contributor', 'stranger', 'reviewbot'];
export const TOKEN_VARIABLE = 'FORGE_TOKEN';

/** Makes `place` this person's clone: its `origin` and its token. */
export function connect(place, { gitUrl, token }) {
  place.git('config', 'remote.origin.url', gitUrl);
  place.git('config', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*');
  place.git('fetch', '-q', 'origin');
  place.env[TOKEN_VARIABLE] = token;
}

/** Commits files to a branch from a clone of its own, and returns the commit. A new branch starts from main. */
export function pushFiles(gitUrl, login, branch, files) {
  const clone = scratch();
  clone.git('clone', '-q', gitUrl, '.');
  clone.git('checkout', '-q', ...(clone.git('branch', '-r', '--list', `origin/${branch}`) ? [] : ['-b']), branch);
  clone.write(files);
  clone.git('add', '-A');
  clone.git('-c', `user.name=${login}`, 'commit', '-qm', `Change ${Object.keys(files).join(', ')}`);
  clone.git('push', '-q', 'origin', branch);
  return clone.git('rev-parse', 'HEAD');
}
