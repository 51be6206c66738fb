// The shell line that finds a Node.js for the built-in executor. Until it gives up, it uses only what is built into sh.
import { EXECUTOR_FILE, HIDDEN_PREFIX, OWN_NODE_VARIABLE, RUNTIME_FOLDER } from '../../messages/executor-start.js';

const NODE_VARIABLES =
  'NODE_OPTIONS NODE_DEBUG NODE_DEBUG_NATIVE NODE_EXTRA_CA_CERTS NODE_ICU_DATA NODE_V8_COVERAGE NODE_COMPILE_CACHE OPENSSL_CONF';

/** The agent's own Node.js may need these, but they would load the image's libraries into ours. */
const LOADER_VARIABLES = 'LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT';

export const RUNTIME_ADVICE = 'mesos-ts start --update --executor-runtime';

/** A release of Node.js that runs the executor. Its archives are an example of what to set. */
const RELEASE = 'v20.20.2';

export const START_SCRIPT = [
  'cd "$MESOS_SANDBOX" || exit; unset OLDPWD',
  `hide() { for _n; do eval "[ -z \\"\\\${$_n+x}\\" ] || export ${HIDDEN_PREFIX}$_n=\\"\\$$_n\\""; unset $_n; done; }`,
  `try() { case $("$@" --version 2>/dev/null) in v[2-9][0-9].*) exec "$@" ${EXECUTOR_FILE};; esac; }`,
  `hide ${NODE_VARIABLES}`,
  `export ${OWN_NODE_VARIABLE}=1; try node; unset ${OWN_NODE_VARIABLE}`,
  `hide ${LOADER_VARIABLES}`,
  `try ${RUNTIME_FOLDER}/loader --library-path ${RUNTIME_FOLDER}/lib ${RUNTIME_FOLDER}/node`,
  'for _n in node-v*/bin/node; do try "$_n"; done',
  // An older one is better than none.
  `command -v node >/dev/null && exec node ${EXECUTOR_FILE}`,
  '_n=$(uname -m 2>/dev/null); case $_n in aarch64) _n=arm64;; x86_64|"") _n=x64;; esac',
  `echo "mesos-ts: There is no Node.js here, and none that runs here came with the task. For busybox or Alpine, see docs/messages.md. Otherwise: ${RUNTIME_ADVICE} https://nodejs.org/dist/${RELEASE}/node-${RELEASE}-linux-$_n.tar.gz" >&2`,
  'exit 127',
].join('\n');
