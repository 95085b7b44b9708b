import { MalformedError } from '../base/decode.ts';
import { InputError, type InputProblem } from '../base/input-error.ts';
import type { Path } from '../base/path.ts';
import { identify } from '../kube/core/identity.ts';
import { FileState } from '../snapshot/file-state.ts';
import { loadManifests, type Manifest, type Manifests } from './load.ts';

/**
 * Reads `--state`: what `kubectl get -o yaml` prints, or plain manifests. No paths means no knowledge of the cluster.
 * Anything broken throws an `InputError`, since a verdict on part of the state could be wrong.
 */
export async function loadState(paths: readonly string[], defaultNamespace: string): Promise<FileState> {
  return paths.length === 0 ? new FileState(false) : buildState(await loadManifests(paths), defaultNamespace);
}

export function buildState(loaded: Manifests, defaultNamespace: string): FileState {
  const state = new FileState(true);
  const problems = [...loaded.problems];
  for (const manifest of loaded.manifests) {
    try {
      state.add(manifest.object, identify(manifest.object, defaultNamespace).namespace);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      problems.push(malformedProblem(manifest, error));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  state.settle();
  return state;
}

export function malformedProblem(manifest: Manifest, { path, message }: { path: Path; message: string }): InputProblem {
  return { ...manifest.placeOf(path), message };
}
