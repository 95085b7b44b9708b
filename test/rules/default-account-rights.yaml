cases:
  - name: a default account, by either spelling
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: edit }
      subjects:
        - { kind: ServiceAccount, name: default }
        - { kind: User, name: 'system:serviceaccount:shop:default' }
    findings:
      - 'warn: ClusterRole "edit" is granted to service account "default/default", and so to every Pod there without a serviceAccountName; give the workload a ServiceAccount of its own and bind that'
      - 'warn: ClusterRole "edit" is granted to service account "shop/default", and so to every Pod there without a serviceAccountName; give the workload a ServiceAccount of its own and bind that'
  - name: groups of accounts, and anonymous users
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: view }
      subjects:
        - { kind: Group, name: 'system:serviceaccounts:shop' }
        - { kind: Group, name: 'system:serviceaccounts' }
        - { kind: Group, name: 'system:authenticated' }
        - { kind: Group, name: 'system:unauthenticated' }
        - { kind: User, name: 'system:anonymous' }
    findings:
      - 'warn: ClusterRole "view" is granted to every service account in namespace "shop"; bind only the service accounts or groups that need it'
      - 'warn: ClusterRole "view" is granted to every service account in the cluster (system:serviceaccounts); bind only the service accounts or groups that need it'
      - 'warn: ClusterRole "view" is granted to every authenticated user and service account (system:authenticated); bind only the service accounts or groups that need it'
      - 'warn: ClusterRole "view" is granted to anyone who can reach the API server (system:unauthenticated); bind only the service accounts or groups that need it'
      - 'warn: ClusterRole "view" is granted to anyone who can reach the API server (system:anonymous); bind only the service accounts or groups that need it'
  - name: look-alikes pass
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: edit }
      subjects:
        - { kind: ServiceAccount, name: web, namespace: default }
        - { kind: ServiceAccount, name: default-backend }
        - { kind: User, name: default }
        - { kind: User, name: 'system:authenticated' }
    findings: []
  - name: a binding without subjects passes
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: Role, name: reader }
    findings: []
  - name: Kubernetes' own grant passes
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: 'system:discovery' }
      roleRef: { kind: ClusterRole, name: 'system:discovery' }
      subjects: [{ kind: Group, name: 'system:authenticated' }]
    findings: []
  - name: a subject added to it does not
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: 'system:discovery', labels: { kubernetes.io/bootstrapping: rbac-defaults } }
      roleRef: { kind: ClusterRole, name: 'system:discovery' }
      subjects:
        - { kind: Group, name: 'system:authenticated' }
        - { kind: User, name: 'system:anonymous' }
    findings:
      - 'warn: ClusterRole "system:discovery" is granted to anyone who can reach the API server (system:anonymous); bind only the service accounts or groups that need it'
  - name: its name and label exempt no other role
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: 'system:discovery', labels: { kubernetes.io/bootstrapping: rbac-defaults } }
      roleRef: { kind: ClusterRole, name: edit }
      subjects: [{ kind: Group, name: 'system:authenticated' }]
    findings:
      - 'warn: ClusterRole "edit" is granted to every authenticated user and service account (system:authenticated); bind only the service accounts or groups that need it'
  - name: nor a Role that borrows the name
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: Role, name: 'system:discovery' }
      subjects: [{ kind: Group, name: 'system:authenticated' }]
    findings:
      - 'warn: Role "system:discovery" is granted to every authenticated user and service account (system:authenticated); bind only the service accounts or groups that need it'
  - name: the policy can allow a role
    options: { allowedRoles: ['ClusterRole/public-*'] }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: public-docs }
      subjects: [{ kind: Group, name: 'system:authenticated' }]
    findings: []
  - name: enforced, it is denied
    options: { mode: enforce }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: edit }
      subjects: [{ kind: ServiceAccount, name: default }]
    findings:
      - 'deny: ClusterRole "edit" is granted to service account "default/default", and so to every Pod there without a serviceAccountName; give the workload a ServiceAccount of its own and bind that'
  - name: removing one of two subjects is not
    options: { mode: enforce }
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: { name: grant }
        roleRef: { kind: ClusterRole, name: edit }
        subjects: [{ kind: User, name: 'system:anonymous' }, { kind: ServiceAccount, name: default }]
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: edit }
      subjects: [{ kind: ServiceAccount, name: default }]
    findings:
      - 'warn: ClusterRole "edit" is granted to service account "default/default", and so to every Pod there without a serviceAccountName; give the workload a ServiceAccount of its own and bind that'
