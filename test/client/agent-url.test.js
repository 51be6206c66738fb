import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { agentUrl } from '../../src/client/agent-client.js';
import { MasterConnection } from '../../src/client/connection.js';
import { fillAgentTemplate } from '../../src/mesos/agent-url.js';
import { holds } from '../support/property.js';

const urlBy = (options, pid = 'slave(1)@10.0.0.5:5051') =>
  agentUrl(new MasterConnection({ master: 'https://gw/mesos', ...options }), pid, 'a1', 'S7');

test('a template or a scheme says where an agent is', () => {
  assert.equal(urlBy({}), 'https://a1:5051');
  assert.equal(urlBy({ agentScheme: 'http' }), 'http://10.0.0.5:5051');
  assert.equal(urlBy({ agentUrl: 'https://gw/agent/{id}/' }), 'https://gw/agent/S7');
  assert.equal(urlBy({ agentUrl: 'http://{hostname}.lan:{port}/{ip}' }), 'http://a1.lan:5051/10.0.0.5');
  assert.equal(urlBy({ agentUrl: 'http://{ip}:{port}' }, 'slave(1)@[fd00::1]:5051'), 'http://[fd00::1]:5051');
  assert.equal(urlBy({ agentUrl: 'http://{ip}:{port}' }, 'slave(1)@0.0.0.0:5051'), 'http://a1:5051');
});

test('a bad template is refused without being repeated', () => {
  for (const template of ['gw/{id}', 'https://gw/agent', 'https://gw/{ID}', 'https://u:hush@gw/{id}', 'http://g:{id}'])
    assert.throws(() => urlBy({ agentUrl: template }), { code: 'invalid', message: /^The agent URL (?!.*hush)/ });
});

test("an agent's hostname stays in its place, or is refused", () =>
  holds(
    fc.property(fc.string({ unit: fc.constantFrom(...'a./\\@?#%: é{}'.split('')) }), (hostname) => {
      for (const [template, shape] of [
        ['https://gw/a/{hostname}/z', /^https:\/\/gw\/a\/[^/?#]+\/z$/],
        ['https://{hostname}.lan/z', /^https:\/\/[\w.-]+\.lan\/z$/],
      ]) {
        let url;
        try {
          url = fillAgentTemplate(template, { hostname });
        } catch (error) {
          assert.equal(error.code, 'invalid');
          continue;
        }
        assert.match(new URL(url).href, shape);
      }
    }),
  ));
