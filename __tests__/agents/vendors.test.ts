import { expect, test } from 'vitest';
import { opencodeEnvironment } from '../../source/agents/opencode/config.ts';
import { scratch } from '../support/scratch.ts';
import { turnRequest } from './streams/turn.ts';

const [ANTHROPIC, OPENAI] = ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY'];
const CONFIG = '../home/.config/opencode/opencode.json';
const RECENT = { '../home/.local/state/opencode/model.json': { recent: [{ providerID: 'openai', modelID: 'big' }] } };
const LOGIN = { '../home/.local/share/opencode/auth.json': { 'github-copilot': { type: 'oauth' } } };
const OWN = { provider: { own: { options: { apiKey: `{env:${OPENAI}}` } } } };

test.each([
  ['nothing', {}, [], [], []],
  ['one key', {}, [ANTHROPIC], ['anthropic'], [ANTHROPIC]],
  ['two keys', {}, [ANTHROPIC, OPENAI], [], []],
  [
    'two keys, one of them disabled',
    { [CONFIG]: { disabled_providers: ['openai'] } },
    [ANTHROPIC, OPENAI],
    ['anthropic'],
    [ANTHROPIC],
  ],
  [
    'a model in its config',
    { [CONFIG]: { model: 'anthropic/big' }, ...RECENT },
    [ANTHROPIC, OPENAI],
    ['anthropic'],
    [ANTHROPIC],
  ],
  ['a free model in the project', { 'opencode.json': { model: 'opencode/free' } }, [ANTHROPIC], ['opencode'], []],
  ['a model that was last picked', { ...RECENT, ...LOGIN }, [ANTHROPIC, OPENAI], ['openai'], [OPENAI]],
  ['a provider of its own', { [CONFIG]: OWN }, [ANTHROPIC, OPENAI], ['own'], [OPENAI]],
  ['a login', LOGIN, [ANTHROPIC], ['github-copilot'], []],
])('OpenCode with no model and %s keeps to the vendor that was chosen', (_what, files, keys, vendors, keptKeys) => {
  const place = scratch(files);
  const env = { ...place.env, ...Object.fromEntries(keys.map((name) => [name, 'dummy'])) };
  const seen = opencodeEnvironment(turnRequest({ route: { agent: 'opencode' }, cwd: place.root, env }), []);
  expect(JSON.parse(seen.OPENCODE_CONFIG_CONTENT).enabled_providers).toEqual(vendors);
  expect(keys.filter((name) => seen[name])).toEqual(keptKeys);
});
