// Preloaded into the daemon: what is appended to a file is half there until its sync ends, and a sync is slow.
// So `kill -9` loses what a power cut would, and there is time for it to strike between a write and its sync.
const fs = require('node:fs');

const { writeFileSync, fdatasync, fdatasyncSync } = fs;
const unsynced = new Map();

function settle(descriptor) {
  if (unsynced.has(descriptor)) writeFileSync(descriptor, unsynced.get(descriptor));
  unsynced.delete(descriptor);
}

fs.writeFileSync = (file, data, ...rest) => {
  if (typeof file !== 'number' || !Buffer.isBuffer(data)) return writeFileSync(file, data, ...rest);
  settle(file);
  const half = Math.floor(data.length * Math.random() * 0.5);
  writeFileSync(file, data.subarray(0, half));
  unsynced.set(file, data.subarray(half));
};

fs.fdatasync = (descriptor, done) => {
  setTimeout(() => {
    settle(descriptor);
    fdatasync(descriptor, done);
  }, Math.random() * 80);
};

fs.fdatasyncSync = (descriptor) => {
  settle(descriptor);
  fdatasyncSync(descriptor);
};
