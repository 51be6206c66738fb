# Three tasks that answer a number with its product by 1, 2 and 3.
#   mesos-ts submit examples/jobs/multiply.yaml
#   mesos-ts broadcast multiply 7 --reduce sum
id: multiply
cmd: while read n; do echo $((n * (MESOS_TS_INDEX + 1))); done
instances: 3
interactive: true
