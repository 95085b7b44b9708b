name: Accuracy

on:
  schedule:
    - cron: '23 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        suite: [drain, evictions, injection, plan-policy, plan-quota, quota, releases, scheduling, services, volumes]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: npm ci --no-audit --no-fund
      - name: Compare predictions with a control plane
        env:
          SUITE: ${{ matrix.suite }}
        # Each run has 10,000 seeds of its own, far above those used in development. A re-run repeats them.
        run: |
          seed=$((1000000 + GITHUB_RUN_NUMBER * 10000))
          echo "The first seed is $seed."
          npm run accuracy -- "$SUITE" --seed "$seed"
