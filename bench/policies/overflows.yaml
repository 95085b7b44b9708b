# Changes every Pod of the simulated cluster, and a tenth of them no longer fit.
rules:
  resource-defaults:
    requests: { ephemeral-storage: 9Gi }
