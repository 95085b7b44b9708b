import express, { type Express, type Request, type RequestHandler, type Response } from 'express';
import helmet from 'helmet';
import type { Logger } from 'pino';
import { isJsonObject } from '../base/decode.ts';
import { echoOf } from '../cluster/pod-echo.ts';
import { asksForReceipt, receipt } from '../report/receipt.ts';
import { encodeAnswer } from './answer.ts';
import { logDecision } from './audit.ts';
import { cpuClock } from './cpu-clock.ts';
import { decide, isOwnDryRun, type Call, type Decision, type DecisionContext } from './decision.ts';
import { BodyReader } from './http/body.ts';
import { HttpError } from './http/http-error.ts';
import { answerAndLinger } from './http/linger.ts';
import { send } from './http/send.ts';
import type { AdmissionMetrics } from './metrics.ts';
import { decodeReview, type WebhookStage } from './review.ts';

/** What the routes and the shutdown sequence tell each other. */
export interface Traffic {
  draining: boolean;
  inFlight: number;
}

export interface AdmissionAppOptions {
  /** Asked once per call, so that one policy decides it even across a reload. */
  readonly context: () => DecisionContext;
  readonly maxBodyBytes: number;
  readonly traffic: Traffic;
  readonly log: Logger;
  readonly metrics: AdmissionMetrics;
}

const STAGES: readonly WebhookStage[] = ['mutate', 'validate'];

/** An Express application with the headers that matter for an API that serves no pages. */
export function createBaseApp(): Express {
  const app = express();
  app.disable('x-powered-by');
  app.disable('etag');
  app.use(
    helmet({
      contentSecurityPolicy: { useDefaults: false, directives: { defaultSrc: ["'none'"], frameAncestors: ["'none'"] } },
      // Every header is paid for on every Pod. These only steer pages, and HSTS would pin a developer's localhost.
      crossOriginOpenerPolicy: false,
      crossOriginResourcePolicy: false,
      originAgentCluster: false,
      referrerPolicy: false,
      strictTransportSecurity: false,
      xDnsPrefetchControl: false,
      xDownloadOptions: false,
      xFrameOptions: false,
      xPermittedCrossDomainPolicies: false,
      xPoweredBy: false,
      xXssProtection: false,
    }),
  );
  return app;
}

export function createAdmissionApp({ context, maxBodyBytes, traffic, log, metrics }: AdmissionAppOptions): Express {
  const bodyReader = new BodyReader(maxBodyBytes);

  function begin(response: Response, status: number): Response {
    // The client retires the connection itself, so it never sends a call down one that we are closing.
    if (traffic.draining) response.setHeader('Connection', 'close');
    response.statusCode = status;
    return response.setHeader('Content-Type', 'application/json');
  }

  function sendError(response: Response, { reason, status, message }: HttpError): void {
    // Given this header, the API server repeats the call while its timeout lasts.
    if (reason === 'busy') response.setHeader('Retry-After', '1');
    metrics.countHttpError(reason);
    log.warn({ reason, status, error: message }, 'request refused');
    const json = `${JSON.stringify({ error: message })}\n`;
    begin(response, status);
    // A body that is too slow has had its time.
    if (response.req.complete || reason === 'too-slow') return void response.end(json);
    traffic.inFlight += 1;
    void answerAndLinger(response.req, response, json).then(() => (traffic.inFlight -= 1));
  }

  function asHttpError(error: unknown): HttpError {
    if (error instanceof HttpError) return error;
    log.error({ err: error }, 'request failed');
    return new HttpError('internal', 'an error in Plimsoll; its log has the cause');
  }

  function answerTo({ stage, review }: Call, decision: Decision): string {
    const { object } = review;
    // With our patch, which `decide` has tried on the object.
    const notices = review.isOfTemplate && isJsonObject(object) ? echoOf(stage, object) : [];
    if (review.dryRun && asksForReceipt(object)) notices.unshift(receipt(stage, decision.policyDigest));
    return encodeAnswer(review.uid, decision, notices);
  }

  function record(call: Call, decision: Decision, durationMs: number, isOwn: boolean): void {
    if (!isOwn) metrics.countDecision(call, decision, durationMs);
    logDecision(log, call, decision, { durationMs, isOwn });
  }

  async function admit(stage: WebhookStage, request: Request, response: Response): Promise<void> {
    const arrivedAt = performance.now();
    traffic.inFlight += 1;
    const body = bodyReader.read(request);
    try {
      const { url, headers } = request;
      const bytes = await body.bytes;
      const cpuBefore = cpuClock();
      const review = decodeReview(bytes);
      const call = { stage, review, url, host: headers.host, arrivedAt, parsingMs: cpuClock() - cpuBefore };
      const current = context();
      const decision = await decide(call, current);
      const answer = answerTo(call, decision);
      const durationMs = performance.now() - arrivedAt;
      // The API server need not wait for the audit line and the metrics.
      send(begin(response, 200), answer);
      record(call, decision, durationMs, isOwnDryRun(review, current));
    } catch (error) {
      const httpError = asHttpError(error);
      if (!response.headersSent) sendError(response, httpError);
    } finally {
      body.release();
      traffic.inFlight -= 1;
    }
  }

  const wrongMethod: RequestHandler = (_request, response) => {
    response.setHeader('Allow', 'POST');
    sendError(response, new HttpError('wrong-method', 'this route takes an AdmissionReview by POST'));
  };

  const app = createBaseApp();
  for (const stage of STAGES) {
    app
      .route(`/${stage}`)
      .post((request, response) => void admit(stage, request, response))
      .all(wrongMethod);
  }
  app.use((_request, response) => {
    const routes = 'this port serves POST /mutate and POST /validate; health and metrics are on the ops port';
    sendError(response, new HttpError('no-such-route', routes));
  });
  return app;
}
