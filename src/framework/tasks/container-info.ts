// The container and the network of a placed instance.
import type { ContainerInfo, NetworkInfo, Volume } from '../../generated/types.js';
import type { InstanceLaunch } from './instance-launch.js';
import { isMarathons } from './origin.js';

function portMappingsOf({ spec, share }: InstanceLaunch): NetworkInfo.PortMapping[] | undefined {
  if (spec.container?.network !== 'BRIDGE') return undefined;
  return share.ports.flatMap((port, index) => {
    const { containerPort, protocol } = spec.ports?.[index] ?? {};
    // A mapping has one protocol, so `udp,tcp` takes two.
    return (protocol?.split(',') ?? [undefined]).map((protocol) => ({
      host_port: port,
      container_port: containerPort || port,
      protocol,
    }));
  });
}

export function networksOf(launch: InstanceLaunch): NetworkInfo[] | undefined {
  const port_mappings = portMappingsOf(launch);
  return port_mappings && [{ name: 'mesos-bridge', port_mappings }];
}

function volumesOf({ spec, main }: InstanceLaunch): Volume[] | undefined {
  const { mounts = [], sharedFolders = [] } = spec.container ?? {};
  const place = ({ containerPath, readOnly }: { containerPath: string; readOnly?: boolean }): Volume => ({
    container_path: containerPath,
    mode: readOnly ? 'RO' : 'RW',
  });
  const type = main.executor === 'group' ? 'PARENT' : 'SELF';
  const volumes = [
    ...mounts.map((mount) => ({ ...place(mount), host_path: mount.hostPath })),
    ...sharedFolders.map((folder): Volume => ({
      ...place(folder),
      source: { type: 'SANDBOX_PATH', sandbox_path: { type, path: `volumes/${folder.name}` } },
    })),
  ];
  return volumes.length > 0 ? volumes : undefined;
}

export function containerOf(launch: InstanceLaunch): ContainerInfo | undefined {
  const { spec, main } = launch;
  // Each container of a pod has limits of its own, where sidecars share theirs.
  const linux_info = spec.origin?.format === 'pod' && main.executor === 'group' ? { share_cgroups: false } : undefined;
  if (!spec.container) return linux_info && { type: 'MESOS', linux_info };
  const { type, image, forcePullImage, network, privileged, parameters } = spec.container;
  const volumes = volumesOf(launch);
  if (type === 'DOCKER') {
    return {
      type,
      volumes,
      docker: {
        image: image ?? '',
        network,
        privileged,
        parameters: isMarathons(spec)
          ? [...(parameters ?? []), { key: 'label', value: `MESOS_TASK_ID=${main.id}` }]
          : parameters,
        force_pull_image: forcePullImage,
        port_mappings: portMappingsOf(launch),
      },
    };
  }
  return {
    type,
    volumes,
    mesos:
      image === undefined ? undefined : { image: { type: 'DOCKER', docker: { name: image }, cached: !forcePullImage } },
    linux_info,
    network_infos: main.executor === 'group' ? undefined : networksOf(launch),
  };
}
