apiVersion: plimsoll.dev/v1
kind: Policy
rules:
  resource-defaults: { mode: audit }
  qos-class: { minimum: BestEffort }
