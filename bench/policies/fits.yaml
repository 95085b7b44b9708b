# Changes every Pod of the simulated cluster, and all of them still fit.
rules:
  resource-defaults:
    requests: { ephemeral-storage: 1Gi }
