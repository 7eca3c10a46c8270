import { generateKeyPairSync, hash } from 'node:crypto';

/** These are put together as the test runs, so that no scanner finds one in this repository. */
export const letters = (seed, length) => hash('sha512', seed, 'base64').replace(/\W/g, '').slice(0, length);
export const githubToken = (seed = 'github') => `ghp_${letters(seed, 36)}`;
export const privateKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
