name: Plimsoll
description: Check Kubernetes manifests, charts and kustomizations, and annotate the pull request
branding: { icon: anchor, color: blue }

inputs:
  paths:
    description: Files, folders, charts or kustomizations, one on each line
    required: true
  render:
    description: Run helm template or kustomize build first (true or false)
    default: 'false'
  values:
    description: Values files for the charts, one on each line
  namespace:
    description: The namespace of objects that name none
  policy:
    description: A policy file, or Helm values of the Plimsoll release
  state:
    description: Files or folders with what the cluster holds, one on each line
  kubernetes-version:
    description: The version to judge for, such as 1.34
  baseline:
    description: A baseline file, so that only new findings show and fail
  fail-on:
    description: The mildest finding that fails the step (deny, warn or audit)
    default: deny
  args:
    description: Further arguments of plimsoll check, one on each line
  sarif-file:
    description: Where to write the report as SARIF, for code scanning

runs:
  using: composite
  steps:
    - name: Build Plimsoll
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && npm run --silent build
    - name: Run plimsoll check
      shell: bash
      # Inputs travel as a variable, so that no shell ever reads them.
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: >-
        "$GITHUB_ACTION_PATH/node_modules/.bin/tsx" --tsconfig "$GITHUB_ACTION_PATH/tsconfig.json"
        "$GITHUB_ACTION_PATH/scripts/action.ts"
