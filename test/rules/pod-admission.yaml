# Refusals need a dry run, so their cases are in test/engine/pod-dry-run.test.ts.
template: &template
  metadata: { labels: { app: db } }
  spec:
    containers: [{ name: app, image: postgres }]

cases:
  - name: a StatefulSet whose name leaves room for the hash
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: a234567890123456789012345678901234567890123456789012 }
      spec: { selector: { matchLabels: { app: db } }, template: *template }
    findings: []

  - name: a StatefulSet with one character more
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: a2345678901234567890123456789012345678901234567890123 }
      spec: { selector: { matchLabels: { app: db } }, template: *template }
    findings:
      - 'warn: the name of this StatefulSet has 53 characters, but its Pods are refused if their label controller-revision-hash (the name plus up to 11 characters) is longer than 63; shorten the name to 52 characters'

  - name: a Deployment of that name
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: a2345678901234567890123456789012345678901234567890123 }
      spec: { selector: { matchLabels: { app: db } }, template: *template }
    findings: []

  - name: an image that ends with a newline, in enforce
    options: { mode: enforce }
    object:
      apiVersion: batch/v1
      kind: Job
      metadata: { name: migrate }
      spec:
        template:
          spec:
            initContainers: [{ name: wait, image: "busybox\n" }]
            containers: [{ name: app, image: postgres }]
    findings:
      - 'warn: the image of init container "wait" starts or ends with whitespace, which a Pod may not have; remove it'

  - name: a Pod, which the API server refuses at once
    pod: { containers: [{ name: app, image: 'nginx ' }] }
    findings: []
