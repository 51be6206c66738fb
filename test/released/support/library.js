// The built library, as a program gets it. Under tsx the name 'mesos-ts' would lead to the source.
export * from '../../../dist/index.js';
