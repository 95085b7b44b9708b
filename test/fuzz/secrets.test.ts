import { expect, test } from 'vitest';
import { readTroubles } from '../../src/kube/pod/trouble.ts';
import { parseManifests } from '../../src/manifests/load.ts';

const SECRET = 'Zq8xV2mK';

test('no error quotes an unquoted password, whichever characters it starts and ends with', () => {
  const signs = ['', '!!', '!<', '%zz', ...'*!&|>%@`#,?-:[]{}"\'\\'.split('')];
  const messages = signs
    .flatMap((start) => signs.map((end) => `${start}${SECRET}${end}x`))
    .map((password) => `apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData:\n  password: ${password}\n`)
    .flatMap((text) => parseManifests(text, 'input').problems.map(({ message }) => message));
  expect(messages.filter((message) => message.includes(SECRET))).toEqual([]);
  expect(messages).toContainEqual(expect.stringContaining('quote a value that starts with *'));
});

test.each([
  [`exec: "serve --password=${SECRET}": not found in $PATH`, 'exec: "serve ...": not found in $PATH'],
  [`exec: "serve \\"${SECRET}\\"": not found in $PATH`, 'exec: "serve ...": not found in $PATH'],
  [`invalid value: contains null byte (\\x00): "${SECRET}"`, 'invalid value: contains null byte'],
  ['secret "db" not found', 'secret "db" not found'],
])("a runtime's message %j is reported without values", (message, detail) => {
  const waiting = { name: 'a', state: { waiting: { reason: 'RunContainerError', message } } };
  const looping = {
    name: 'b',
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { reason: 'StartError', exitCode: 128, message } },
  };
  const troubles = readTroubles({ status: { phase: 'Running', containerStatuses: [waiting, looping] } }, true);
  expect(troubles.map((one) => one.detail)).toEqual([detail, detail]);
});
