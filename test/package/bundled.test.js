// We reach past the public interface of these packages, so no user may get another version than the tested one.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

const project = join(import.meta.dirname, '../..');
const read = (...path) => readFileSync(join(project, ...path), 'utf8');

for (const name of ['undici', 'node-zookeeper-client']) {
  test(`${name} is bundled at one exact version, in the library too`, () => {
    const { dependencies, devDependencies } = JSON.parse(read('package.json'));
    assert.equal(dependencies[name], undefined);
    assert.equal(devDependencies[name], JSON.parse(read('node_modules', name, 'package.json')).version);
    const loadsIt = new RegExp(`(from|import|require) ?\\(?["']${name}["'/]`);
    const bundles = readdirSync(join(project, 'dist')).filter((file) => /\.c?js$/.test(file));
    assert.ok(bundles.includes('index.js'));
    assert.deepEqual(
      bundles.filter((file) => loadsIt.test(read('dist', file))),
      [],
    );
  });
}
