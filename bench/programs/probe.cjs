// Preloaded into the programs that are looked into. bench/probe.ts leaves a request in a file, and sends SIGUSR2.
const { readFileSync, renameSync, writeFileSync } = require('node:fs');

let session;

/** A session within the process answers at once. */
function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

const REQUESTS = {
  heap() {
    require('node:v8').setFlagsFromString('--expose-gc');
    const collect = require('node:vm').runInNewContext('gc');
    // Buffers are freed only after the collection that finds them dead.
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  },
  startProfile(interval = 1000) {
    session = new (require('node:inspector').Session)();
    session.connect();
    post('Profiler.enable');
    post('Profiler.setSamplingInterval', { interval });
    return post('Profiler.start');
  },
  endProfile() {
    const { profile } = post('Profiler.stop');
    session.disconnect();
    return profile;
  },
};

function answer(file, request) {
  writeFileSync(`${file}.draft`, JSON.stringify(REQUESTS[request]()));
  renameSync(`${file}.draft`, file);
}

const file = `${process.env.MESOS_TS_HOME}/probe-${process.pid}`;
process.on('SIGUSR2', () => answer(`${file}.answer`, readFileSync(file, 'utf8')));

if (process.env.PROFILE_OF_START) {
  REQUESTS.startProfile(100);
  process.on('exit', () => answer(process.env.PROFILE_OF_START, 'endProfile'));
}
