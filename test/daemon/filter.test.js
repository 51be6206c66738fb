import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asksForEnded, compileFilter } from '../../src/daemon/api/lists/filter.js';
import { VIEWS } from '../../src/views/index.js';

test('a filter takes words, whole field values, wildcards, alternatives and negation', () => {
  const rows = [
    { name: 'web-1', rack: 'r1' },
    { name: 'web-10', rack: 'r12' },
    { name: 'my db', rack: 'r2' },
  ];
  const view = { key: (row) => `${row.rack}.3fa2c07d`, words: (row) => [row.name], field: (row, name) => [row[name]] };
  const passing = (filter) =>
    rows
      .filter(compileFilter(filter, view))
      .map((row) => row.name)
      .join();
  assert.equal(passing('WEB'), 'web-1,web-10');
  assert.equal(passing('rack:r1'), 'web-1');
  assert.equal(passing('rack:r1* !name:web-1'), 'web-10');
  assert.equal(passing('rack:r12,r2'), 'web-10,my db');
  assert.equal(passing('name:"my db"'), 'my db');
  assert.equal(passing('web-.'), '');
  assert.equal(passing('a2'), '', 'a short word is not looked for in ids');
  assert.equal(passing('r2.3fa2'), 'my db');
  assert.equal(compileFilter('  ', view), undefined);
});

test('a value outside a closed set is refused, and one that is being typed is not', () => {
  for (const rules of Object.values(VIEWS).map((view) => view.fields ?? {})) {
    const view = { rules, field: (value) => [value] };
    for (const [name, { choices = [] }] of Object.entries(rules)) {
      for (const choice of choices) {
        assert.ok(compileFilter(`${name}:${choice.toUpperCase()}`, view)(choice));
        for (const term of [`${name}:${choice}x`, `!${name}:${choice}x`, `${name}:${choice},${choice}x`])
          assert.throws(() => compileFilter(term, view), { code: 'invalid', message: new RegExp(`mean '${choice}'`) });
        for (let length = 0; length < choice.length; length++) {
          const start = choice.slice(0, length);
          assert.equal(compileFilter(`${name}:${start}`, view, { typing: true })(choice), !choices.includes(start));
        }
      }
    }
  }
  const tasks = { rules: VIEWS.tasks.fields };
  assert.throws(() => compileFilter('!state:', tasks), /cannot be empty.*running/);
  assert.throws(() => compileFilter('state:x*', tasks), /one of these: staging/);
  assert.ok(compileFilter('state:TASK_FAILED,kill* constructor:any', tasks));
});

test('a filter brings ended tasks in only if it is after them', () => {
  const asks = (filter) => asksForEnded(filter, { rules: VIEWS.tasks.fields });
  const after = ['state:failed', 'web state:running,TASK_KILLED', 'state:fin*', 'exit_code:3', 'reason:*', 'Failed'];
  assert.deepEqual(after.filter(asks), after);
  assert.deepEqual(
    [undefined, 'web', 'state:unreachable', '!state:failed', '!failed', '!exit_code:0', 'name:failed'].filter(asks),
    [],
  );
});
