name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The oldest that package.json allows, and that of the image.
        node: ['20.19', '24']
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          node-version: ${{ matrix.node }}
      - run: .ci/run

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: '24'
          package-manager-cache: false
      - run: npm audit

  install:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      KUBECONFIG: /tmp/kind.kubeconfig
      # kind names its Pods after the cluster, and the tests take any "plimsoll" in a name for an installation.
      KIND_CLUSTER_NAME: ci
      PLIMSOLL_IMAGE: plimsoll:ci
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # With the tags, to find the previous release.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: helm/kind-action@ef37e7f390d99f746eb8b610417061a60e82a6cc # v1.14.0
        with:
          cluster_name: ${{ env.KIND_CLUSTER_NAME }}
          kubeconfig: ${{ env.KUBECONFIG }}
          kubectl_version: v1.34.3
          node_image: kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48
      - name: Build the image
        run: |
          docker build --tag "$PLIMSOLL_IMAGE" .
          kind load docker-image --name "$KIND_CLUSTER_NAME" "$PLIMSOLL_IMAGE"
      - name: Build the previous release, if there is one, to upgrade from it
        run: |
          tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' HEAD^) || exit 0
          git worktree add --detach "$RUNNER_TEMP/previous" "$tag"
          docker build --tag plimsoll:previous "$RUNNER_TEMP/previous"
          kind load docker-image --name "$KIND_CLUSTER_NAME" plimsoll:previous
          echo "PLIMSOLL_PREVIOUS_CHART=$RUNNER_TEMP/previous/charts/plimsoll" >> "$GITHUB_ENV"
          echo "PLIMSOLL_PREVIOUS_TAG=previous" >> "$GITHUB_ENV"
      - run: npm ci --no-audit --no-fund
      - run: npm run test:install
