// One subscription: its stream id, and the connection that carries its calls.
import { scheduler_Call } from '../../generated/codecs.js';
import type { FrameworkID, scheduler } from '../../generated/types.js';
import { deferred, type Deferred } from '../../util/async.js';
import { debug, debugRequest } from '../../util/debug.js';
import { MesosError } from '../../util/errors.js';
import type { MasterConnection } from '../connection.js';
import { describeFailure } from '../http/failures.js';
import type { Pipeline, Rejection } from '../http/pipeline.js';
import { isRedirect, redirectTarget } from '../redirects.js';
import { callRefusal, type Peer } from '../refusals.js';
import type { Subscription } from '../subscription.js';
import type { OnAnswer } from './types.js';

export const SCHEDULER_PATH = '/api/v1/scheduler';

/** A takeover shows as a refused call and as an ERROR event, in either order. Resubscribing before the event is read would evict the newcomer. */
const LAST_WORD_MS = 1000;

export type Done = (error?: Error) => void;

/** Where a call is going, and what it has been through. */
interface Leg {
  peer: Peer;
  redirects: number;
  renewed: boolean;
}

/** Whether the master said that this subscription is no longer the framework's. */
const isStale = ({ status, text }: Rejection): boolean =>
  (status === 400 || status === 403) &&
  /stream ID .* didn't match|Framework (is not subscribed|cannot be found|is not connected via HTTP)/.test(text);

export class Session {
  /** Calls that have no reply yet. */
  pending = 0;
  private readonly pipelines = new Map<string, Pipeline>();
  private readonly firstLeg: Leg;
  private headers: { identity: object; all: Record<string, string> } | undefined;
  private idle: Deferred<void> | undefined;
  private lastWord: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly connection: MasterConnection,
    private readonly subscription: Subscription,
    private readonly frameworkId: FrameworkID,
    private readonly onAnswer?: OnAnswer,
  ) {
    this.firstLeg = { peer: subscription.peer, redirects: 0, renewed: false };
  }

  /** Takes `call` over: it must be the caller's own copy. */
  send(call: scheduler.Call, done?: Done): void {
    call.framework_id = this.frameworkId;
    this.post(
      call.type ?? 'UNKNOWN',
      this.connection.encoding.encode(scheduler_Call, call),
      this.firstLeg,
      debug ? this.traced(call, done) : done,
    );
    this.pending++;
  }

  /** Resolves when every call has its reply. */
  async drained(): Promise<void> {
    if (this.pending > 0) await (this.idle ??= deferred()).promise;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.lastWord);
    for (const pipeline of this.pipelines.values()) pipeline.close();
  }

  private traced(call: scheduler.Call, done: Done | undefined): Done {
    const replied = debugRequest(`POST ${this.firstLeg.peer.url}${SCHEDULER_PATH}`, call);
    return (error) => {
      replied(error ? describeFailure(error) : 'taken');
      done?.(error);
    };
  }

  private post(type: scheduler.Call.Type, body: Uint8Array, leg: Leg, done: Done | undefined): void {
    const identity = leg.peer.identity.headers;
    this.pipelineTo(leg.peer.url).post(this.headersFor(identity), body, (failure) => {
      if (!failure) {
        this.onAnswer?.(type);
        return this.finish(done);
      }
      try {
        if (failure instanceof MesosError) throw failure;
        const next = this.nextLeg(leg, failure, identity);
        if (next) this.post(type, body, next, done);
        else this.finish(done, this.refused(type, callRefusal(leg.peer, type, failure)));
      } catch (error) {
        this.giveUp(error as Error);
        this.finish(done, error as Error);
      }
    });
  }

  /** A redirected or unauthenticated call was not acted on, so it may be sent again. Throws if the subscription is over. */
  private nextLeg(leg: Leg, rejection: Rejection, refused: Record<string, string>): Leg | undefined {
    const { peer } = leg;
    if (this.closed || isStale(rejection)) {
      throw new MesosError('unreachable', `The subscription at ${peer.url} has ended.`, { status: rejection.status });
    }
    if (isRedirect(rejection.status)) {
      const url = redirectTarget(peer.url, SCHEDULER_PATH, rejection.headers, leg.redirects);
      return { ...leg, peer: { ...peer, url }, redirects: leg.redirects + 1 };
    }
    const renewed = rejection.status === 401 && !leg.renewed && peer.identity.renew(refused);
    return renewed ? { ...leg, renewed } : undefined;
  }

  private refused(type: scheduler.Call.Type, refusal: MesosError): MesosError {
    this.onAnswer?.(type, refusal);
    // A fault of one call, or an ACL that forbids it, says nothing about the subscription.
    const ofThisCall = refusal.code === 'refused' || refusal.status === 403;
    if (!ofThisCall && (!this.onAnswer || refusal.code === 'unauthorized')) this.giveUp(refusal);
    return refusal;
  }

  /** A call may have been lost. Only a new subscription frees the offers that it would have answered. */
  private giveUp(error: Error): void {
    if (!this.closed) this.lastWord ??= setTimeout(() => this.subscription.response.closeWhenRead(error), LAST_WORD_MS);
  }

  private finish(done: Done | undefined, error?: Error): void {
    done?.(error);
    if (--this.pending > 0) return;
    this.idle?.resolve();
    this.idle = undefined;
  }

  private pipelineTo(url: string): Pipeline {
    let pipeline = this.pipelines.get(url);
    if (!pipeline) this.pipelines.set(url, (pipeline = this.connection.http.pipeline(new URL(url + SCHEDULER_PATH))));
    return pipeline;
  }

  private headersFor(identity: Record<string, string>): Record<string, string> {
    if (this.headers?.identity !== identity) {
      const streamId = this.subscription.response.headers['mesos-stream-id'];
      const ours = {
        'content-type': this.connection.encoding.mediaType,
        ...(streamId && { 'mesos-stream-id': streamId }),
      };
      this.headers = { identity, all: { ...identity, ...ours } };
    }
    return this.headers.all;
  }
}
