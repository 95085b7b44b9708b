root: &root
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: { name: root, creationTimestamp: '2026-01-01T00:00:00Z' }
  rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]

cases:
  - name: everything
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }
        - { nonResourceURLs: ['*'], verbs: [get] }
    findings:
      - 'warn: ClusterRole "app" amounts to cluster-admin unless a RoleBinding limits it to a namespace: rules[0] lets its holder do anything to every resource; list only what is used'
  - name: each path to more rights
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [list] }
        - { apiGroups: [''], resources: [pods/exec], verbs: [create] }
        - { apiGroups: [''], resources: [serviceaccounts/token], verbs: [create] }
        - { apiGroups: [''], resources: [users], verbs: [impersonate] }
        - apiGroups: [rbac.authorization.k8s.io]
          resources: [clusterroles]
          verbs: [bind, escalate]
    findings:
      - 'audit: ClusterRole "app" lets its holder add any right to a role, bind roles beyond its own, impersonate others and 3 more (rules[0], rules[1], rules[2] and 2 more), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: a sensitive resource under a wildcard group
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules: [{ apiGroups: ['*'], resources: [nodes/proxy], verbs: [get] }]
    findings:
      - 'audit: ClusterRole "app" lets its holder control kubelets through nodes/proxy (rules[0]) and has * in apiGroups (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: a wildcard before a subresource
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules: [{ apiGroups: [''], resources: ['*/exec'], verbs: [create] }]
    findings:
      - 'audit: ClusterRole "app" lets its holder exec into Pods (rules[0]) and has * in resources (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: wildcards in the metrics groups pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - apiGroups: [metrics.k8s.io, custom.metrics.k8s.io]
          resources: ['*']
          verbs: ['*']
    findings: []
  - name: but not beside another group
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules: [{ apiGroups: [metrics.k8s.io, apps], resources: ['*'], verbs: [get] }]
    findings:
      - 'audit: ClusterRole "app" has * in resources (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: group, resource and verb have to meet in one rule
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [example.com], resources: [secrets], verbs: [get] }
        - { apiGroups: [''], resources: [secrets], verbs: [create] }
        - apiGroups: ['']
          resources: [pods, pods/log, nodes/metrics]
          verbs: [get, create]
        - { apiGroups: [apps], resources: [roles], verbs: [bind] }
    findings: []
  - name: named objects confine a right
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [db] }
        - apiGroups: [rbac.authorization.k8s.io]
          resources: [clusterroles]
          verbs: [bind]
          resourceNames: [view]
        - { apiGroups: [''], resources: [users], verbs: [impersonate], resourceNames: [ci] }
    findings: []
  - name: unless the name gives everything
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - apiGroups: [rbac.authorization.k8s.io]
          resources: [clusterroles]
          verbs: [bind]
          resourceNames: [cluster-admin]
        - apiGroups: ['']
          resources: [groups]
          verbs: [impersonate]
          resourceNames: ['system:masters']
        - apiGroups: [rbac.authorization.k8s.io]
          resources: [roles]
          verbs: [escalate]
          resourceNames: [app]
    findings:
      - 'audit: ClusterRole "app" lets its holder add any right to a role, bind roles beyond its own and impersonate others (rules[0], rules[1] and rules[2]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: a Role cannot give what is cluster-wide
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [nodes/proxy], verbs: [get] }
        - { apiGroups: [''], resources: [users], verbs: [impersonate] }
    findings: []
  - name: a role without rules passes
    object: { apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: app } }
    findings: []
  - name: the policy can allow some of it
    options: { allow: [secrets], wildcardGroups: ['*.example.com'] }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [get] }
        - { apiGroups: [db.example.com], resources: ['*'], verbs: ['*'] }
    findings: []
  - name: allowing wildcards does not allow what they lead to
    options: { allow: [wildcards] }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [apps], resources: ['*'], verbs: ['*'] }
        - { apiGroups: [''], resources: [secrets], verbs: ['*'] }
    findings:
      - 'audit: ClusterRole "app" lets its holder read every Secret (rules[1]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: a role of Kubernetes passes with its own rights
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: 'system:controller:resourcequota-controller' }
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: [list, watch] }]
    findings: []
  - name: but not with one verb more
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: 'system:controller:resourcequota-controller'
        labels: { kubernetes.io/bootstrapping: rbac-defaults }
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: [list, watch, delete] }]
    findings:
      - 'audit: ClusterRole "system:controller:resourcequota-controller" has * in apiGroups and resources (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: a tenant's Role gains nothing by its name or label
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: 'system:controller:token-cleaner'
        labels: { kubernetes.io/bootstrapping: rbac-defaults }
      rules: [{ apiGroups: [''], resources: [secrets], verbs: [get] }]
    findings:
      - 'audit: Role "system:controller:token-cleaner", which is limited to namespace "default", lets its holder read every Secret (rules[0]); remove what is not used, or restrict it with resourceNames'
  - name: what is gathered into edit is judged at its source
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: edit }
      rules: [{ apiGroups: [''], resources: [secrets], verbs: [get] }]
      aggregationRule:
        clusterRoleSelectors: [{ matchLabels: { rbac.authorization.k8s.io/aggregate-to-edit: 'true' } }]
    findings: []
  - name: a role named edit that gathers something else is judged
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: edit }
      rules: [{ apiGroups: [''], resources: [secrets], verbs: [get] }]
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { nothing: 'true' } }] }
    findings:
      - 'audit: ClusterRole "edit" lets its holder read every Secret (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: enforced, it is denied
    options: { mode: enforce }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules: [{ apiGroups: [''], resources: [secrets], verbs: [get] }]
    findings:
      - 'deny: ClusterRole "app" lets its holder read every Secret (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: narrowing a role is not
    options: { mode: enforce }
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: app }
        rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [get] }
        - { apiGroups: [apps], resources: ['*'], verbs: [get] }
    findings:
      - 'warn: ClusterRole "app" lets its holder read every Secret (rules[0]) and has * in resources (rules[1]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: nor is adding something harmless to a rule
    options: { mode: enforce }
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: app }
        rules: [{ apiGroups: [''], resources: [secrets], verbs: [get] }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules: [{ apiGroups: [''], resources: [secrets, pods], verbs: [get] }]
    findings:
      - 'warn: ClusterRole "app" lets its holder read every Secret (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: bindings to cluster-admin
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: cluster-admin }
      roleRef: { kind: ClusterRole, name: cluster-admin }
      subjects:
        - { kind: Group, name: 'system:masters' }
        - { kind: Group, name: 'kubeadm:cluster-admins' }
        - { kind: ServiceAccount, name: ci, namespace: tools }
        - { kind: User, name: 'system:masters' }
    findings:
      - 'warn: ServiceAccount "tools/ci" and User "system:masters" get cluster-admin, which is every right, cluster-wide; bind a role that lists only what is used'
  - name: a controller's role is for that controller
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: 'system:controller:namespace-controller'
        labels: { kubernetes.io/bootstrapping: rbac-defaults }
      roleRef: { kind: ClusterRole, name: 'system:controller:namespace-controller' }
      subjects:
        - { kind: ServiceAccount, name: namespace-controller, namespace: kube-system }
        - { kind: ServiceAccount, name: namespace-controller, namespace: shop }
    findings:
      - 'warn: ServiceAccount "shop/namespace-controller" gets system:controller:namespace-controller, which is a far-reaching role of Kubernetes itself, cluster-wide; bind a role that lists only what is used'
  - name: the roles that Kubernetes offers to users pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: admin }
      subjects: [{ kind: Group, name: shop-team }]
    findings: []
  - name: cluster-admin within a namespace
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: cluster-admin }
      subjects: [{ kind: ServiceAccount, name: ci }]
    findings:
      - 'warn: ServiceAccount "default/ci" gets cluster-admin, which is every right, limited to namespace "default"; bind a role that lists only what is used'
  - name: a Role of that name is another role
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: Role, name: cluster-admin }
      subjects: [{ kind: ServiceAccount, name: ci }]
    findings: []
  - name: the policy can name the administrators
    options: { clusterAdmins: ['ServiceAccount/flux-system/*'] }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: cluster-admin }
      subjects: [{ kind: ServiceAccount, name: helm, namespace: flux-system }]
    findings: []
  - name: writing everything amounts to cluster-admin, and is said first
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [get] }
        - { apiGroups: ['*'], resources: ['*'], verbs: [get, patch] }
    findings:
      - 'warn: ClusterRole "app" amounts to cluster-admin unless a RoleBinding limits it to a namespace: rules[1] lets its holder write every resource; list only what is used'
  - name: so does every verb on the core group
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: ['*'], verbs: ['*'] }
    findings:
      - 'warn: ClusterRole "app" amounts to cluster-admin unless a RoleBinding limits it to a namespace: rules[0] lets its holder do anything to every core resource; list only what is used'
  - name: reading everything does not
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: ['*'], resources: ['*'], verbs: [list, watch] }
    findings:
      - 'audit: ClusterRole "app" lets its holder read every Secret (rules[0]) and has * in apiGroups and resources (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: nor does everything in a Role
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: { name: app }
      rules:
        - { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }
    findings:
      - 'audit: Role "app", which is limited to namespace "default", amounts to full control there: rules[0] lets its holder do anything to every resource; list only what is used'
  - name: wildcards in an operator's groups pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [db.example.com, cluster.x-k8s.io], resources: ['*'], verbs: ['*'] }
    findings: []
  - name: the platform's groups are no operator's
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [networking.k8s.io], resources: ['*'], verbs: ['*'] }
        - { apiGroups: [security.openshift.io], resources: ['*'], verbs: ['*'] }
        - { apiGroups: [db.example.com, batch], resources: ['*'], verbs: ['*'] }
    findings:
      - 'audit: ClusterRole "app" has * in resources and verbs (rules[0], rules[1] and rules[2]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: enforced, an operator's group passes only if it is listed
    options: { mode: enforce }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [db.example.com], resources: ['*'], verbs: ['*'] }
    findings:
      - 'deny: ClusterRole "app" has * in resources and verbs (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; list only what is used'
  - name: enforced but not strict, the lesser rights are audited
    options: { mode: enforce, strict: false }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [db.example.com], resources: ['*'], verbs: ['*'] }
        - { apiGroups: [''], resources: [secrets], verbs: [get] }
    findings:
      - 'audit: ClusterRole "app" lets its holder read every Secret (rules[1]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: and cluster-admin is denied
    options: { mode: enforce, strict: false }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }
    findings:
      - 'deny: ClusterRole "app" amounts to cluster-admin unless a RoleBinding limits it to a namespace: rules[0] lets its holder do anything to every resource; list only what is used'
  - name: strict warns of the lesser rights
    options: { strict: true }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: app }
      rules:
        - { apiGroups: [''], resources: [secrets], verbs: [get] }
    findings:
      - 'warn: ClusterRole "app" lets its holder read every Secret (rules[0]), cluster-wide unless a RoleBinding limits it to a namespace; remove what is not used, or restrict it with resourceNames'
  - name: enforced, a new administrator is denied
    options: { mode: enforce }
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: { name: grant }
        roleRef: { kind: ClusterRole, name: cluster-admin }
        subjects: [{ kind: User, name: ann }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: cluster-admin }
      subjects: [{ kind: User, name: ann }, { kind: User, name: bo }]
    findings:
      - 'deny: User "bo" gets cluster-admin, which is every right, cluster-wide; bind a role that lists only what is used'
  - name: and removing one is not
    options: { mode: enforce }
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: { name: grant }
        roleRef: { kind: ClusterRole, name: cluster-admin }
        subjects: [{ kind: User, name: ann }, { kind: User, name: bo }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: cluster-admin }
      subjects: [{ kind: User, name: bo }]
    findings:
      - 'warn: User "bo" gets cluster-admin, which is every right, cluster-wide; bind a role that lists only what is used'
  - name: a binding to a role that amounts to cluster-admin is a warning in every mode
    options: { mode: enforce }
    state:
      - *root
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: root }
      subjects: [{ kind: User, name: ann }]
    findings:
      - 'warn: User "ann" gets ClusterRole "root", which amounts to every right, cluster-wide; bind a role that lists only what is used'
  - name: the role speaks for a binding that came with it
    state:
      - *root
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant, creationTimestamp: '2026-01-01T00:00:02Z' }
      roleRef: { kind: ClusterRole, name: root }
      subjects: [{ kind: User, name: ann }]
    findings: []
  - name: but not for a subject that is added later
    state:
      - *root
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: { name: grant, creationTimestamp: '2026-01-01T00:00:02Z' }
        roleRef: { kind: ClusterRole, name: root }
        subjects: [{ kind: User, name: ann }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant, creationTimestamp: '2026-01-01T00:00:02Z' }
      roleRef: { kind: ClusterRole, name: root }
      subjects: [{ kind: User, name: ann }, { kind: User, name: bo }]
    findings:
      - 'warn: User "bo" gets ClusterRole "root", which amounts to every right, cluster-wide; bind a role that lists only what is used'
  - name: a RoleBinding limits such a role to its namespace
    state:
      - *root
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: root }
      subjects: [{ kind: User, name: ann }]
    findings:
      - 'audit: User "ann" gets ClusterRole "root", which amounts to every right, limited to namespace "default"; bind a role that lists only what is used'
