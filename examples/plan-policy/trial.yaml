apiVersion: plimsoll.dev/v1
kind: Policy
maxMode: audit
