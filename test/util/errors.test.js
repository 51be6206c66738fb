import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MesosError } from '../../src/util/errors.js';

test('an error is an instance of a subclass only if that subclass made it', () => {
  class Special extends MesosError {}
  assert.equal(new MesosError('failed', 'plain') instanceof Special, false);
  assert.equal(new Special('failed', 'special') instanceof Special, true);
  assert.equal(new Special('failed', 'special') instanceof MesosError, true);
});
