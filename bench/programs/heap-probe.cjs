// Preloaded into the daemon and the UI. On SIGUSR2 it collects garbage, and writes down how much is left.
const { writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

process.on('SIGUSR2', () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  // Buffers are freed only after the collection that finds them dead.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  writeFileSync(`${process.env.MESOS_TS_HOME}/heap-${process.pid}`, String(heapUsed + arrayBuffers));
});
