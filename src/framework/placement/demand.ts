// What one instance of a job takes from an agent.
import type { Resource } from '../../generated/types.js';
import { volumeFolder } from '../../job/caveats.js';
import { rolesInForce } from '../../job/resource-roles.js';
import { JOB_DEFAULTS, type JobSidecar, type JobSpec } from '../../job/spec.js';
import { cutWithRevocable, isOpenTo, revocableNames, type Demand } from '../../mesos/resource-cut.js';
import { parseResources } from '../../mesos/resource-text.js';
import { rangesResource, scalarResource } from '../../mesos/resources.js';
import { executorResources, withoutAbsentDisk } from './executor-share.js';

export interface InstanceDemand {
  main: Demand;
  sidecars: Demand[];
  /** Taken only where the executor is not running yet. */
  executor: Demand | undefined;
}

export interface InstanceShare {
  main: Resource[];
  sidecars: Resource[][];
  executor: Resource[] | undefined;
  /** One for each of the job's ports. */
  ports: number[];
}

function mainResources(spec: JobSpec): Resource[] {
  const named = parseResources(spec.resources ?? '');
  const scalars = (['cpus', 'mem', 'disk', 'gpus'] as const)
    .filter((name) => !named.some((resource) => resource.name === name))
    .map((name) => scalarResource(name, spec[name] ?? 0));
  const fixedPorts = (spec.ports ?? []).flatMap(({ port }) => (port ? [[port, port] as const] : []));
  const volumes = (spec.volumes ?? []).map(({ id, containerPath }): Resource => ({
    // The volume is taken whole, whatever amount is named here.
    ...scalarResource('disk', 0.001),
    disk: { persistence: { id }, volume: { container_path: volumeFolder(containerPath), mode: 'RW' } },
  }));
  return [...scalars, ...named, rangesResource('ports', fixedPorts), ...volumes];
}

/** `ourRoles` are the framework's. */
export function demandOf(spec: JobSpec, ourRoles: readonly string[] = []): InstanceDemand {
  const { revocable } = spec;
  const small = ({ cpus = JOB_DEFAULTS.cpus, mem = JOB_DEFAULTS.mem, disk = 0 }: JobSidecar): Demand => ({
    resources: [scalarResource('cpus', cpus), scalarResource('mem', mem), scalarResource('disk', disk)],
    revocable,
  });
  const executor = executorResources(spec);
  return {
    main: {
      resources: mainResources(spec),
      anyPorts: spec.ports?.filter(({ port }) => !port).length,
      revocable,
      roles: rolesInForce(spec, ourRoles),
    },
    sidecars: (spec.sidecars ?? []).map(small),
    executor: executor && { resources: executor, revocable },
  };
}

export function partsOf(demand: InstanceDemand, offered: readonly Resource[], withExecutor: boolean): Demand[] {
  const { main, sidecars, executor } = demand;
  if (!withExecutor || !executor) return [main, ...sidecars];
  const resources = sidecars.length > 0 ? executor.resources : withoutAbsentDisk(executor.resources, offered);
  return [main, ...sidecars, { ...executor, resources }];
}

/**
 * The instance's share of `all` and what is left, or the name of the resource that falls short.
 * `runningExecutor` is what the executor holds, as far as we know, if it needs no share.
 */
export function cutInstance(
  spec: JobSpec,
  demand: InstanceDemand,
  all: Resource[],
  runningExecutor: readonly Resource[] | undefined,
): { share: InstanceShare; rest: Resource[] } | string {
  const offered = demand.main.roles ? all.filter((resource) => isOpenTo(demand.main, resource)) : all;
  let rest = offered;
  let anyPorts: number[] = [];
  const taken: Resource[][] = [];
  const parts = partsOf(demand, offered, !runningExecutor);
  const revocable = revocableNames(offered, parts, runningExecutor);
  for (const part of parts) {
    const cut = cutWithRevocable(rest, part, revocable);
    if (!cut.fits) return cut.lacking;
    if (part === demand.main) anyPorts = cut.ports;
    taken.push(cut.taken);
    rest = cut.rest;
  }
  const [main = [], ...others] = taken;
  const ports = (spec.ports ?? []).map(({ port }) => port || (anyPorts.shift() as number));
  return {
    share: { main, sidecars: others.slice(0, demand.sidecars.length), executor: others[demand.sidecars.length], ports },
    rest: offered === all ? rest : [...rest, ...all.filter((resource) => !isOpenTo(demand.main, resource))],
  };
}
