import { ClusterState } from '../../src/cluster/cluster-state.js';

/** A cluster state with no framework of our own. */
export const clusterState = (onAgentChanged = () => {}) =>
  new ClusterState({ onAgentChanged, tasksOn: () => [], factsOf: () => undefined });
