// A play that passes no probe as it loops, or that fills the memory, can be ended only with its process. This thread
// does that, and says which break it was.

const { parentPort } = require('node:worker_threads');
const { now, record, settle } = require('./journal.cjs');

const SAMPLE_MS = 50;

let timer;
parentPort.on('message', (play) => {
  clearInterval(timer);
  if (play === null) return parentPort.close();
  timer = setInterval(() => {
    if (now() < play.deadline && process.memoryUsage.rss() < play.mostBytes) return;
    if (play.id !== null) {
      record({ unit: play.unit, id: play.id, outcome: 'killed' });
      settle(play.id);
    }
    process.kill(process.pid, 'SIGKILL');
  }, SAMPLE_MS);
});
