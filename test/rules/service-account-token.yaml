bare: &bare { containers: [{ name: app }] }
named: &named { <<: *bare, serviceAccountName: bot }
binding: &binding
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: { name: reader }
  roleRef: { kind: ClusterRole, name: view }
  subjects: [{ kind: ServiceAccount, name: default }]
cases:
  - name: the default account loses its token
    state: [{ apiVersion: v1, kind: ServiceAccount, metadata: { name: default } }]
    pod: *bare
    findings:
      - 'patch: the policy takes the API token of account "default" from the Pod; if it calls the API, set automountServiceAccountToken: true on the Pod or the account'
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
      - 'patch: the policy takes the API token of account "bot" from the Pod; if it calls the API, set automountServiceAccountToken: true on the Pod or the account'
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
      - 'audit: the Pod keeps the API token of account "default", which the Vault agent needs; to drop it, give the agent its own with vault.hashicorp.com/agent-service-account-token-volume-name'
  - name: a Pod manifest beside a new binding has yet to get its token
    state: [{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: *bare }]
    object: *binding
    findings: []
  - name: a new binding for an account whose Pods have no token
    state: [{ apiVersion: v1, kind: Pod, metadata: { name: web, uid: stored }, spec: *bare }]
    object: *binding
    findings:
      - 'warn: account "default/default" has 1 Pod without an API token, which cannot use these rights; set automountServiceAccountToken: true on their template, or on the account if the template does not say, and restart them'
