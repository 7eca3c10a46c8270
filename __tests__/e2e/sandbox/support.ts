import { chmodSync, existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { boardOf } from '../../support/project.ts';
import { locate, USER_CONFIG } from '../../support/scratch.ts';
import { skipUnless } from '../../support/tools.ts';
import { unprivileged } from '../../support/unprivileged.ts';

const MET = '"criteria":[{"index":1,"met":true,"evidence":"Seen"}]';

/**
 * An unprivileged user's repository. `lucy` and `peter` are lines of shell that their turns run, and each turn and
 * whatever else calls `note` leaves a line in a log that the config lets it write.
 */
export function guarded({ features = ['a'], config = {}, files = {}, lucy = ':', peter = ':' } = {}) {
  skipUnless(process.platform === 'linux', 'these aim at Landlock');
  const place = unprivileged({
    'features.json': boardOf(features),
    'app.mjs': '',
    '.gitignore': '.env\nnode_modules\n',
    ...files,
  });
  const [agent, log] = [join(place.base, 'agent.sh'), join(place.base, 'log')];
  symlinkSync(locate('chmod'), join(place.bin, 'chmod'));
  const program = (file, script) => {
    place.write({ [file]: `#!/bin/sh\n${script}\n` });
    chmodSync(place.path(file), 0o755);
  };
  program(join(place.bin, 'note'), `echo "$*" >> ${log}`);
  program(
    agent,
    `cat > /dev/null; note "turn $HARNESS_PERSONA"
    if [ "$HARNESS_PERSONA" = lucy ]; then ${lucy}; echo done > "$HARNESS_FEATURE.txt"; reply='"outcome":"done"'
    else ${peter}; reply='${MET}'; fi
    echo '{"type":"usage","input":100,"output":20}'
    echo '{"type":"reply","reply":{"summary":"Fine",'"$reply"'}}'`,
  );
  const own = { providers: { sh: { agent: 'command', command: [agent] } }, default: { provider: 'sh' } };
  const access = { ...config.access, write: [log, ...(config.access?.write ?? [])] };
  place.write({
    [log]: '',
    [USER_CONFIG]: stringify(own),
    'harness.yaml': stringify({ gates: [{ name: 'test', run: 'true' }], ...config, access }),
  });
  place.git('init', '-q');
  place.commit();
  return {
    ...place,
    log,
    program,
    notes: (prefix = '') =>
      place
        .read(log)
        .split('\n')
        .filter((line) => line !== '' && line.startsWith(prefix)),
    status: async () => JSON.parse((await place.harness('status', '--json')).stdout),
    async prove(edits) {
      place.write(edits);
      const { exitCode, stdout, stderr } = await place.harness('prove', '--json');
      if (stdout === '') throw new Error(stderr);
      return { exitCode, progress: stderr, ...JSON.parse(stdout) };
    },
  };
}

/** Has the kernel seem to be of this version of Landlock, or with 0 to have none. The rules are still the real ones. */
export function withLandlock(place, version) {
  const koffi = join(place.installed, `node_modules/@koromix/koffi-linux-${process.arch}`);
  if (!existsSync(join(koffi, 'real.js'))) renameSync(join(koffi, 'index.js'), join(koffi, 'real.js'));
  place.write({
    [join(koffi, 'index.js')]: `const real = require('./real.js');
      const asksVersion = ([call, attributes]) => call === 444 && attributes === null;
      const func = (...signature) => {
        const call = real.load(null).func(...signature);
        return (...args) => (asksVersion(args) ? ${version || -1} : call(...args));
      };
      module.exports = { load: () => ({ func }), errno: ${version ? 'real.errno' : '() => 38'} };`,
  });
}
