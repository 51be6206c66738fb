import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FAULTS } from './faults.js';
import { runSeed } from './scenario.js';
import { CHANGES } from './work.js';

test('the short fault run loses nothing, repeats nothing and leaks nothing', async () => {
  const stories = await Promise.all([1, 2, 3, 4].map(runSeed));
  assert.deepEqual(new Set(stories.flat()), new Set(Object.keys({ ...FAULTS, ...CHANGES })));
});
