// The container and the network of a placed instance.
import type { ContainerInfo, NetworkInfo } from '../../generated/types.js';
import type { InstanceLaunch } from './command-info.js';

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

export function containerOf(launch: InstanceLaunch): ContainerInfo | undefined {
  const { spec, main } = launch;
  if (!spec.container) return undefined;
  const { type, image, forcePullImage, network, privileged, parameters, mounts } = spec.container;
  const volumes = mounts?.map((m) => ({
    container_path: m.containerPath,
    host_path: m.hostPath,
    mode: m.readOnly ? ('RO' as const) : ('RW' as const),
  }));
  if (type === 'DOCKER') {
    return {
      type,
      volumes,
      docker: {
        image: image ?? '',
        network,
        privileged,
        parameters,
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
    network_infos: main.executor === 'group' ? undefined : networksOf(launch),
  };
}
