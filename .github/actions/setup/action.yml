name: Set up the tests
description: Provides Node, and micromamba, with which the tests install Kubernetes, Helm and their other tools
inputs:
  node-version:
    description: The version of Node
    default: '24'
runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: ${{ inputs.node-version }}
        package-manager-cache: false
    - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      with:
        init-shell: none
    # The tests would prefer it to the kubectl that matches their control plane.
    - name: Remove the runner's kubectl
      shell: bash
      run: sudo rm -f /usr/bin/kubectl /usr/local/bin/kubectl
