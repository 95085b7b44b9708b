bare: &bare { containers: [{ name: app }] }
named: &named { <<: *bare, serviceAccountName: bot }
binding: &binding
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: { name: reader }
  roleRef: { kind: ClusterRole, name: view }
  subjects: [{ kind: ServiceAccount, name: default }]
web: &web { apiVersion: v1, kind: Pod, metadata: { name: web }, spec: *bare }
meshed:
  &meshed {
    apiVersion: v1,
    kind: Namespace,
    metadata: { name: default, labels: { kuma.io/sidecar-injection: enabled } },
  }
taken: &taken
  findings:
    - 'patch: the policy removes the API token of service account "default" from the Pod; if the Pod calls the Kubernetes API, set automountServiceAccountToken: true on it or its service account'
  patched: { spec: { automountServiceAccountToken: false } }
consul: &consul { injectors: [{ annotation: consul.hashicorp.com/connect-inject=true }, { container: 'agent-*' }] }
cases:
  - name: the default account loses its token
    state: [{ apiVersion: v1, kind: ServiceAccount, metadata: { name: default } }]
    pod: *bare
    findings:
      - 'patch: the policy removes the API token of service account "default" from the Pod; if the Pod calls the Kubernetes API, set automountServiceAccountToken: true on it or its service account'
    patched: { spec: { automountServiceAccountToken: false } }
  - name: unless it has rights
    state: [*binding]
    pod: *bare
    findings: []
  - name: rights that every account has do not count
    options: { scope: unbound }
    state: [{ <<: *binding, subjects: [{ kind: Group, name: 'system:serviceaccounts' }] }]
    pod: *named
    findings:
      - 'patch: the policy removes the API token of service account "bot" from the Pod; if the Pod calls the Kubernetes API, set automountServiceAccountToken: true on it or its service account'
    patched: { spec: { automountServiceAccountToken: false } }
  - name: other accounts are out of the default scope
    pod: *named
    findings: []
  - name: an account that opts in
    options: { scope: all }
    state: [{ apiVersion: v1, kind: ServiceAccount, metadata: { name: bot }, automountServiceAccountToken: true }]
    pod: *named
    findings: []
  - name: the Vault agent keeps the token
    object:
      {
        apiVersion: v1,
        kind: Pod,
        metadata: { name: web, annotations: { vault.hashicorp.com/agent-inject: 'true' } },
        spec: *bare,
      }
    findings:
      - 'audit: the Pod keeps the API token of service account "default", which the Vault agent needs; to remove it, give the agent its own token with vault.hashicorp.com/agent-service-account-token-volume-name'
  - name: a Pod manifest beside a new binding has yet to get its token
    state: [{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: *bare }]
    object: *binding
    findings: []
  - name: a new binding for an account whose Pods have no token
    state: [{ apiVersion: v1, kind: Pod, metadata: { name: web, uid: stored }, spec: *bare }]
    object: *binding
    findings:
      - 'warn: service account "default/default" has 1 Pod without an API token, which cannot use these rights; set automountServiceAccountToken: true on their template, or on the service account if the template omits it, and restart them'
  - name: Kuma, by the Pod's label
    object: { <<: *web, metadata: { name: web, labels: { kuma.io/sidecar-injection: enabled } } }
    findings: []
  - name: Kuma, by the namespace's label
    state: [*meshed]
    pod: *bare
    findings: []
  - name: a Pod that opts out of Kuma
    state: [*meshed]
    object: { <<: *web, metadata: { name: web, labels: { kuma.io/sidecar-injection: disabled } } }
    <<: *taken
  - name: Bank-Vaults, by an annotation
    object: { <<: *web, metadata: { name: web, annotations: { vault.security.banzaicloud.io/vault-role: web } } }
    findings: []
  - name: Bank-Vaults, by a variable alone
    pod: { containers: [{ name: app, env: [{ name: KEY, value: 'vault:secret/data/web#key' }] }] }
    findings: []
  - name: Vault's address and another token's folder show no need
    pod:
      containers:
        - name: app
          env: [{ name: ADDRESS, value: 'vault:8200' }]
          args: [/var/run/secrets/eks.amazonaws.com/serviceaccount/token]
    <<: *taken
  - name: a variable names the token's folder
    pod: { containers: [{ name: app, env: [{ name: CA, value: /run/secrets/kubernetes.io/serviceaccount/ca.crt }] }] }
    findings: []
  - name: an init container's command names it
    pod:
      <<: *bare
      initContainers: [{ name: setup, command: [sh, -c, 'cd /var/run/secrets/kubernetes.io/serviceaccount && ls'] }]
    findings: []
  - name: a container with its own volume in that folder
    pod:
      containers:
        - name: app
          args: [--token=/var/run/secrets/kubernetes.io/serviceaccount/token]
          volumeMounts: [{ name: own, mountPath: /var/run/secrets/kubernetes.io/serviceaccount }]
      volumes: [{ name: own, emptyDir: {} }]
    <<: *taken
  - name: an injector of the policy, by its annotation
    options: *consul
    object: { <<: *web, metadata: { name: web, annotations: { consul.hashicorp.com/connect-inject: 'true' } } }
    findings: []
  - name: an injector of the policy, by its container
    options: *consul
    pod: { containers: [{ name: app }, { name: agent-1 }] }
    findings: []
  - name: an injector that is switched off
    options: *consul
    object: { <<: *web, metadata: { name: web, annotations: { consul.hashicorp.com/connect-inject: 'false' } } }
    <<: *taken
  - name: where Pods may not opt in, an injector's label is no way round
    options: { allowOptIn: false }
    object: { <<: *web, metadata: { name: web, labels: { kuma.io/sidecar-injection: enabled } } }
    findings:
      - 'patch: the policy removes the API token of service account "default" from the Pod; if the Pod calls the Kubernetes API, ask for an exception to the policy'
    patched: { spec: { automountServiceAccountToken: false } }
