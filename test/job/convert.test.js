// Values that go into a file with --set, and jobs that come out of one with convert.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { jobFileSchema } from '../../scripts/codegen/job-schema.js';
import { JOB } from '../../src/job/shape.js';
import { jobFileAsJson, jobFileAsYaml } from '../../src/job/write-job-file.js';
import { holds } from '../support/property.js';
import { FULL_JOBS } from './every-field.js';
import { folder, read, readInput } from './read.js';

const AWKWARD = [
  '"',
  "'",
  '\\',
  '\n',
  '\r',
  ': ',
  ' #',
  '${A}',
  '{{ a }}',
  '$&',
  '<<',
  '```',
  '\u00a0',
  '\u202e',
  '\ufeff',
  '😀',
  '007',
  'null',
  '- ',
  'a',
  ' ',
];
const awkward = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 5 }).map((pieces) => pieces.join(''));

test('an unfilled ${NAME} is an error in an id, an image or a number, and stays in a command', () => {
  assert.throws(
    () => readInput('dollar-template.json'),
    /json:6: container.docker.image has '\$\{TAG\}'.* --set TAG=VALUE/,
  );
  const { jobs, warnings } = readInput('dollar-template.json', {
    set: [
      ['TAG', '1.10'],
      ['TYPO', 'a'],
    ],
  });
  assert.deepEqual([jobs[0].container.image, jobs[0].cmd], ['example/api:1.10', 'echo ${HOME}']);
  assert.match(warnings.join(), /^\S+: --set TYPO fills nothing in this file\.$/);
  for (const rest of ['"id": "a-${N}"', '"id": "a", "cpus": "${N}"', '"id": "a", "cpus": ${N}', '"id": "${N:-a}"']) {
    assert.throws(() => read(`{"cmd": "true",\n${rest}}`), /:2: .*never filled in.* --set N=VALUE/);
  }
});

test('--set fills placeholders in quotes or not, and errors show them as they were written', () => {
  const set = [
    ['N', '3'],
    ['NAME', 'web'],
  ];
  for (const [text, name] of [
    [
      '{"id": "{{NAME}}-${N}", "cmd": "true", "instances": {{ N }}, "cpus": 0.${N}, "env": {"${NAME}": ${N}}}',
      'job.json',
    ],
    ['id: {{NAME}}-${N}\ncmd: "true"\ninstances: {{ N }}\ncpus: 0.${N}\nenv: {${NAME}: ${N}}', 'job.yaml'],
  ]) {
    assert.deepEqual(read(text, name, { set }).jobs, [
      { id: 'web-3', cmd: 'true', instances: 3, cpus: 0.3, mem: 64, env: { web: '3' } },
    ]);
  }
  assert.throws(() => read('{"id": "a" ${N}}', 'job.json', { set }), /missing before '\$\{N\}'/);
});

test('a value of --set stays one value, whatever it holds', () => {
  const files = {
    'job.json': '{"id": "a", "args": ["x", "${V}", {{ V }}]}',
    'job.yaml': 'id: a\nargs:\n- x\n- ${V}\n- {{ V }}',
    'compose.yml': 'services:\n  a:\n    command:\n    - x\n    - ${V}\n    - {{ V }}',
  };
  holds(
    fc.property(fc.constantFrom(...Object.keys(files)), awkward, (name, value) => {
      assert.deepEqual(read(files[name], name, { set: [['V', value]] }).jobs[0].args, ['x', value, value]);
    }),
  );
});

function assertReadsBack(file) {
  const plain = (jobs) => JSON.parse(JSON.stringify(jobs));
  assert.deepEqual(plain(read(jobFileAsYaml(file), 'back.yaml').jobs), plain(file.jobs));
  assert.deepEqual(plain(read(jobFileAsJson(file), 'back.json').jobs), plain(file.jobs));
}

test("convert's output reads back as the same jobs", () => {
  const names = 'image-args udp-and-tcp marathon-env no-default-port accepted-roles stray-field pod metronome chronos';
  for (const name of [...names.split(' ').map((each) => `${each}.json`), 'compose.yml']) {
    for (const service of [false, true]) assertReadsBack(readInput(name, { service }));
  }
  writeFileSync(join(folder, 'data.bin'), Buffer.from('AP8K', 'base64'));
  assertReadsBack({ jobs: FULL_JOBS, warnings: [], dataFiles: new Map([['AP8K', join(folder, 'data.bin')]]) });
  assertReadsBack(read({ id: 'a', cmd: 'serve $PORT', ports: [] }));
  assert.match(jobFileAsYaml(readInput('chronos.json')), /^# \S+:4: schedule is not acted on/);
});

test('any text survives convert, and none reaches a terminal raw', () => {
  holds(
    fc.property(awkward, awkward, (text, name) => {
      const job = {
        id: 'a',
        args: ['x', text],
        instances: 1,
        cpus: 1,
        mem: 1,
        labels: { [name.trim() ? name : '<<']: text },
      };
      const file = { jobs: [job], warnings: [], dataFiles: new Map() };
      assertReadsBack(file);
      assert.doesNotMatch(jobFileAsYaml(file), /[\r\u202e]/);
    }),
    500,
  );
});

test('the schema has every field of a file, with the bounds of the checks', () => {
  const { properties, required } = JSON.parse(JSON.stringify(jobFileSchema())).definitions.job;
  const fields = Object.keys(JOB.fields).filter((name) => name !== 'stdin');
  assert.deepEqual(
    [Object.keys(properties), required],
    [[...fields, '$schema', 'portDefinitions', 'requirePorts'], ['id']],
  );
  assert.deepEqual(properties.instances.anyOf[0], { type: 'integer', minimum: 0, maximum: 100_000 });
  assert.deepEqual(read({ $schema: 'job.schema.json', id: 'a', cmd: 'true' }).warnings, []);
});
