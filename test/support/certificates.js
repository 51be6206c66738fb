// A private CA with a server's and a client's certificate, made by openssl.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Gives the files' paths, and `server`: options for a TLS server on 127.0.0.1 or mesos.test. */
export function makeCertificates(folder) {
  const make = (name, ...more) => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name}`;
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`];
    execFileSync('openssl', [...request.split(' '), ...files, ...more], { cwd: folder, stdio: 'pipe' });
    return [join(folder, `${name}.pem`), join(folder, `${name}.key`)];
  };
  const signed = ['-CA', 'ca.pem', '-CAkey', 'ca.key'];
  const [caFile, caKeyFile] = make('ca');
  const [cert, key] = make('server', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1,DNS:mesos.test');
  const [certFile, keyFile] = make('client', ...signed);
  const server = { ca: readFileSync(caFile), cert: readFileSync(cert), key: readFileSync(key) };
  return { caFile, caKeyFile, certFile, keyFile, server };
}
