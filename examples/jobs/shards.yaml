# Six tasks, spread over the racks, each tried up to three times.
#   mesos-ts submit examples/jobs/shards.yaml --wait
id: shards
cmd: echo "shard $MESOS_TS_INDEX of $MESOS_TS_INSTANCES"
instances: 6
cpus: 0.5
mem: 128M
retries: 2
constraints:
  - [rack, GROUP_BY]
