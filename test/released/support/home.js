// Moves state between a real MESOS_TS_HOME and the fixtures, which name no machine.
import { mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { scratchCli } from '../../support/cli.js';
import { StandInMaster } from './stand-in.js';

const HOME = '/home/operator';
const PORT = 5050;

/** FNV-1a. It is written out here because a change to the product's would orphan every stored folder. */
export function hash(text) {
  let sum = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) sum = BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n);
  return sum.toString(16).padStart(16, '0');
}

export const addressOf = (port) => `127.0.0.1:${port}`;
/** Another spelling of the same cluster, which gets an alias. */
export const otherAddressOf = (port) => `${addressOf(port)},${addressOf(port)}/mesos`;

const folderName = (address) => `mesos-ts-${hash(`${address}\nmesos-ts`)}`;

export const daemonFolder = ({ home, port }) => join(home, 'frameworks', folderName(addressOf(port)));

/** Where each file of a fixture's state/ lies in a home. */
export const placesIn = (site) => ({
  'journal.jsonl': join(daemonFolder(site), 'journal.jsonl'),
  'connection.json': join(daemonFolder(site), 'connection.json'),
  'other-address.alias': join(site.home, 'frameworks', `${folderName(otherAddressOf(site.port))}.alias`),
  'config.yaml': join(site.home, 'config.yaml'),
  'jobs.yaml': join(site.home, 'jobs.yaml'),
  'local-credential.json': join(site.home, 'local/credential.json'),
  'local-cluster.json': join(site.home, 'local/cluster.json'),
});

const move = (text, from, to) =>
  text
    .replaceAll(from.home, to.home)
    .replaceAll(folderName(addressOf(from.port)), folderName(addressOf(to.port)))
    .replaceAll(new RegExp(`(127\\.0\\.0\\.1:|"port": ?)${from.port}\\b`, 'g'), (_, lead) => lead + to.port);

export const anonymous = (text, site) =>
  move(text, site, { home: HOME, port: PORT })
    .replaceAll(`"user":"${userInfo().username}"`, '"user":"operator"')
    .replaceAll(/("secret": ?)"[^"]*"/g, '$1"not-a-secret"');

/** A scratch home with some of a release's state, and a stand-in where its master was. The caller closes it. */
export async function restoredHome(release, files) {
  const master = await StandInMaster.start();
  const bare = scratchCli();
  const site = { home: bare.home, port: master.port };
  const cli = bare.with({ MESOS_MASTER: addressOf(master.port) });
  const places = placesIn(site);
  for (const file of files) {
    const place = places[file.replace('compacted-', '')];
    mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
    writeFileSync(place, move(release.text(`state/${file}`), { home: HOME, port: PORT }, site), { mode: 0o600 });
  }
  async function close() {
    await cli.run('stop');
    master.close();
    await cli.close();
  }
  return { ...site, cli, bare, master, places, close };
}

/** What a daemon needs to go on where the release's stopped. */
export const frameworkFiles = (journal = 'journal.jsonl') => [
  journal,
  'connection.json',
  'local-credential.json',
  'jobs.yaml',
];
