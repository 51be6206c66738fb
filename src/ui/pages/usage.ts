// Samples a running task's cpu and memory while its detail is open.
import { formatBytes } from '../../mesos/sizes.js';
import type { Usage } from '../../rpc/queries.js';
import { sleep } from '../../util/async.js';
import { messageOf } from '../../util/errors.js';
import { sparkline } from '../draw/text.js';
import type { Fact } from './facts.js';

const EVERY_MS = 1000;
const AFTER_FAILURE_MS = 5000;
const MOST_SAMPLES = 120;

export class UsageHistory {
  private readonly samples: Usage[] = [];
  private problem: string | undefined;

  /** `sample` gives nothing while the task does not run. */
  async follow(sample: () => Promise<Usage> | undefined, onChange: () => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const usage = await sample();
        if (usage && usage.time !== this.samples.at(-1)?.time) this.samples.push(usage);
        this.samples.splice(0, this.samples.length - MOST_SAMPLES);
        this.problem = undefined;
      } catch (error) {
        this.problem = messageOf(error);
      }
      onChange();
      await sleep(this.problem ? AFTER_FAILURE_MS : EVERY_MS, signal).catch(() => {});
    }
  }

  facts(width: number): Fact[] {
    const samples = this.samples.slice(-Math.max(8, width - 45));
    const last = samples.at(-1);
    if (this.problem) return [['Usage', `not known: ${this.problem}`, 'warning']];
    if (!last) return [];
    const cpus = samples.slice(1).map((sample, index) => {
      const before = samples[index] ?? sample;
      const seconds = (Date.parse(sample.time) - Date.parse(before.time)) / 1000;
      return Math.max(0, (sample.cpu_seconds - before.cpu_seconds) / seconds);
    });
    const memory = samples.map((sample) => sample.mem_bytes);
    const row = (values: number[], limit: number | null, format: (value: number) => string): string => {
      const latest = values.at(-1);
      if (latest === undefined) return 'measuring…';
      // Scaled to the peak, so that the shape shows, but not so far that noise does.
      const top = Math.max(Math.max(...values) * 1.25, (limit ?? 0) / 20);
      const figure = `${format(latest)}${limit ? ` of ${format(limit)}` : ''}`;
      return `${figure.padEnd(20)} ${sparkline(values, top)}`;
    };
    return [
      ['Cpu use', row(cpus, last.cpus_limit, (value) => String(Number(value.toFixed(2))))],
      ['Memory use', row(memory, last.mem_limit_bytes, formatBytes)],
    ];
  }
}
