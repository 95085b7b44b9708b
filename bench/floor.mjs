// The least that any webhook in Node has to do: read a review over TLS, parse it, and answer.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';

const [port, certFile, keyFile, patch] = process.argv.slice(2);

createServer(
  { cert: readFileSync(certFile), key: readFileSync(keyFile), keepAliveTimeout: 600_000 },
  (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const { apiVersion, kind, request: review } = JSON.parse(Buffer.concat(chunks).toString());
      const answer = { uid: review.uid, allowed: true };
      if (patch && request.url.startsWith('/mutate')) Object.assign(answer, { patchType: 'JSONPatch', patch });
      response.setHeader('Content-Type', 'application/json');
      response.end(JSON.stringify({ apiVersion, kind, response: answer }));
    });
  },
).listen(Number(port), '127.0.0.1');
