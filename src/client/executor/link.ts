// An executor's wire to its agent: one stream of events, and calls in order on another connection.
import { executor_Call, executor_Event } from '../../generated/codecs.js';
import type { executor } from '../../generated/types.js';
import { MesosError, type ErrorCode } from '../../util/errors.js';
import { printable } from '../../util/text.js';
import type { Encoding } from '../encodings.js';
import { HttpClient } from '../http/http-client.js';
import type { Pipeline } from '../http/pipeline.js';
import type { ExecutorSettings } from './settings.js';

const FIRST_EVENT_MS = 20_000;

export type ExecutorCall = Omit<executor.Call, 'executor_id' | 'framework_id'>;

function refusal(type: string | undefined, status: number, text: string): MesosError {
  // An agent answers 503 while it recovers.
  const code: ErrorCode = status >= 500 ? 'unreachable' : status === 401 ? 'unauthorized' : 'refused';
  return new MesosError(code, `The agent answered ${status} to ${type}. ${printable(text.trim())}`.trim(), { status });
}

export class ExecutorLink {
  private readonly http: HttpClient;
  private readonly headers: Record<string, string>;
  private calls: Pipeline | undefined;

  constructor(
    private readonly settings: ExecutorSettings,
    private readonly encoding: Encoding,
  ) {
    const { socketPath, tls, token } = settings;
    this.http = new HttpClient({ socketPath, tls });
    this.headers = { 'content-type': encoding.mediaType, accept: encoding.mediaType };
    if (token) this.headers['authorization'] = `Bearer ${token}`;
  }

  /** One subscription. It never returns: it throws when the stream ends. */
  async listen(subscribe: executor.Call.Subscribe, onEvent: (event: executor.Event) => void): Promise<never> {
    const body = this.encode({ type: 'SUBSCRIBE', subscribe });
    const response = await this.http.request(this.settings.url, {
      headers: this.headers,
      body,
      replyTimeoutMs: FIRST_EVENT_MS,
    });
    if (response.status !== 200) throw refusal('SUBSCRIBE', response.status, await response.text());
    response.silenceLimitMs = FIRST_EVENT_MS;
    try {
      for await (const records of response.records()) {
        // Heartbeats come only every half hour.
        response.silenceLimitMs = Infinity;
        for (const record of records) onEvent(this.encoding.decode(executor_Event, record));
      }
    } finally {
      this.calls?.close();
      this.calls = undefined;
    }
    throw new MesosError('unreachable', 'The agent closed the connection.');
  }

  call(call: ExecutorCall): Promise<void> {
    return new Promise((resolve, reject) => {
      this.calls ??= this.http.pipeline(this.settings.url);
      this.calls.post(this.headers, this.encode(call), (failure) => {
        if (!failure) resolve();
        else reject(failure instanceof Error ? failure : refusal(call.type, failure.status, failure.text));
      });
    });
  }

  close(): Promise<void> {
    this.calls?.close();
    return this.http.close();
  }

  private encode(call: ExecutorCall): Buffer {
    const { executorId, frameworkId } = this.settings;
    return this.encoding.encode(executor_Call, {
      executor_id: { value: executorId },
      framework_id: { value: frameworkId },
      ...call,
    });
  }
}
