# The content of Plimsoll's policy file. Empty means the default of every rule.
# Running Pods pick up a change without a restart. See examples/ for a trial run and a strict set.
policy: {}

# RBAC subjects who may read that policy, as `--installed-policy` does. It names namespaces, users and exceptions.
# For example: [{ kind: Group, name: developers }, { kind: ServiceAccount, name: ci, namespace: tools }]
policyReaders: []

# Further kinds of workload, declared by their paths; see examples/openkruise.yaml. Each brings its read permissions
# and webhook rules. Argo Rollouts needs no entry.
customWorkloads: []

# What the API server does when it gets no answer. Ignore admits the object unchecked. Fail refuses Pods, workloads
# and their subresources; every other kind, and an Argo Rollout, is always admitted.
failurePolicy: Ignore

# The release's namespace, kube-system, kube-public and kube-node-lease never reach Plimsoll. Nor do these, where
# the network and storage add-ons run that Plimsoll's own Pods may need in order to start.
addOnNamespaces:
  - calico-apiserver
  - calico-system
  - cilium
  - cilium-system
  - gke-managed-system
  - kube-flannel
  - kube-ovn
  - kube-router
  - local-path-storage
  - longhorn-system
  - metallb-system
  - openebs
  - rook-ceph
  - tigera-operator
# More namespaces to exclude, by exact name.
extraExcludedNamespaces: []
# A release in "default" would exempt that namespace, so it is refused unless this is true.
# If you allow it, set tests.namespace to another namespace.
allowDefaultNamespace: false

image:
  # No image is published under this name. Push your own build, and name it here.
  repository: plimsoll
  # Empty means the chart's appVersion.
  tag: ''
  # Such as sha256:...; it wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Replicas prefer separate Nodes and zones. Run at least two with failurePolicy Fail.
replicaCount: 2
# Each replica caches the cluster's state, so memory grows with the cluster. See Sizing in docs/performance.md.
resources:
  requests: { cpu: 100m, memory: 192Mi }
  limits: { memory: 512Mi }
# With failurePolicy Fail, give Plimsoll a higher priority than the Pods that wait for it.
# GKE admits system-cluster-critical only in a namespace that has a ResourceQuota for that class.
priorityClassName: ''
# How long a stopping Pod keeps answering while it leaves the Service.
drainDelaySeconds: 10
podDisruptionBudget:
  # Lets one replica be evicted at a time. Rendered when replicaCount is above 1.
  enabled: true

# The HTTPS port. The default firewall of a private GKE cluster lets the control plane reach only 443 and 10250.
port: 8443
# The HTTP port of the probes and metrics.
opsPort: 8080
# For control planes that cannot reach Pod addresses, such as EKS with an overlay network. Both ports must be free
# on the Nodes, each replica needs a Node of its own, and the namespace must allow privileged Pods. Port 10250
# is refused, because the kubelet holds it. A rollout stops one Pod before it starts the next, so a single replica
# leaves a gap. A NetworkPolicy usually has no effect.
hostNetwork: false

webhook:
  # How long the API server waits for an answer before failurePolicy decides.
  timeoutSeconds: 5
  # Puts zzzzzz- before the name of the mutating configuration, so that Plimsoll patches a Pod after other webhooks.
  # The off switch then needs that name. Change this under failurePolicy Ignore.
  runLast: false
  # On both webhook configurations.
  annotations: {}

certificates:
  # self: Plimsoll issues and renews its own. cert-manager: a Certificate. secret: one that you provide.
  # Calls can fail while the source changes, so change it under failurePolicy Ignore.
  source: self
  self:
    # How long a new CA is trusted before it is used, and the old one afterwards. Empty means 300.
    overlapSeconds: null
  certManager:
    # The issuer must write ca.crt. Empty means a CA of the release's own.
    issuerRef: {}
  secret:
    # In the release's namespace, with tls.crt and tls.key for <service>.<namespace>.svc.
    name: ''
    # The key that holds the CA bundle, which Plimsoll copies into the webhook configurations.
    caKey: ca.crt

# Answer only clients with a certificate from the CA in this ConfigMap. Set the API server up to present one first.
clientCA:
  configMapName: ''
  key: ca.crt

podDryRun:
  # Sends the Pod of each new template to the API server as a dry run, to see sidecars and refusals. That takes
  # permission to create Pods, which a ValidatingAdmissionPolicy limits to dry runs. Empty means on from Kubernetes 1.30.
  enabled: null

# One replica judges what already runs, outside the excluded namespaces, and exports the findings as metrics.
scan:
  enabled: true
  # The pause between two scans.
  intervalSeconds: 300
  # Also as one openreports.io Report per namespace, where that CRD is installed. The `view` role can read them.
  # The cluster's own report needs a role of yours.
  openReports: true
  # The same as wgpolicyk8s.io PolicyReports, for tools that read only those.
  policyReports: false

events:
  # One replica looks at each changed object again within 30 s, and puts the warnings that still hold on it as Events.
  enabled: true

rbac:
  # Lets Plimsoll report references to Secrets, and to keys of theirs, that do not exist. It keeps no value, but
  # Kubernetes has no permission to list names without permission to read every Secret.
  readSecrets: false
serviceAccount:
  annotations: {}

networkPolicy:
  # The three lists below do nothing without this.
  enabled: false
  # NetworkPolicy peers that may reach each port. Empty means anyone.
  webhookFrom: []
  metricsFrom: []
  # NetworkPolicy egress rules. Plimsoll calls only the API server. Empty leaves egress open.
  egress: []

serviceMonitor:
  # Needs the Prometheus Operator's CRDs.
  enabled: false
  interval: 30s
  labels: {}

alerts:
  # A PrometheusRule. Needs the Prometheus Operator's CRDs, and the ServiceMonitor or a selector.
  enabled: false
  # The labels by which your Prometheus selects rules.
  labels: {}
  # Label matchers that find Plimsoll's metrics where you scrape them yourself: job="plimsoll"
  selector: ''

dashboard:
  # A ConfigMap for Grafana's dashboard sidecar, in the release's namespace unless you name another.
  enabled: false
  namespace: ''
  labels:
    grafana_dashboard: '1'

tests:
  # Where `helm test` sends its dry-run Pod. It must exist and not be excluded. While the test runs, it has a
  # ServiceAccount of its own that may only create Pods there.
  namespace: default
  # How long it keeps trying. A changed policy can take 90 s to reach the Pods.
  timeoutSeconds: 120

# To change either of these names, uninstall and install again.
nameOverride: ''
fullnameOverride: ''
commonLabels: {}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
# Without a podAntiAffinity of yours, replicas prefer different Nodes and zones.
affinity: {}
topologySpreadConstraints: []
# Variables for `plimsoll serve`; see docs/flags.md. A NODE_OPTIONS here replaces the chart's heap flags.
extraEnv: []
# These two meet the restricted Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
