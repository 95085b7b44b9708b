apiVersion: plimsoll.dev/v1
kind: Policy
maxMode: audit
rules:
  resource-defaults:
    requests: { cpu: 50m }
