import { ClusterState } from '../../src/cluster/cluster-state.js';

export const loadState = (cluster, state, at, electedAt) => cluster.load(cluster.newDraft().add(state), at, electedAt);

/** A cluster state with no framework of our own. */
export const clusterState = (onAgentChanged = () => {}) =>
  new ClusterState({ onAgentChanged, tasksOn: () => [], factsOf: () => undefined });
