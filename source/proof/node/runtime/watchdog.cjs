// A loop that passes no probe can be ended only with its process. This thread does that, and says which break it was.

const { parentPort } = require('node:worker_threads');
const { record, settle } = require('./journal.cjs');

let timer;
parentPort.on('message', (play) => {
  clearTimeout(timer);
  if (play === null) return parentPort.close();
  timer = setTimeout(() => {
    if (play.id !== null) {
      record({ unit: play.unit, id: play.id, outcome: 'killed' });
      settle(play.id);
    }
    process.kill(process.pid, 'SIGKILL');
  }, play.milliseconds);
});
