shop: &shop { apiVersion: v1, kind: Namespace, metadata: { name: shop } }
quota: &quota { apiVersion: v1, kind: ResourceQuota, metadata: { name: team, namespace: shop } }
fence: &fence { apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: deny, namespace: shop } }
elsewhere: &elsewhere
  - { apiVersion: v1, kind: ResourceQuota, metadata: { name: team, namespace: billing } }
  - { apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: deny, namespace: billing } }

cases:
  - name: passes with both
    state: [*quota, *fence]
    object: *shop
    findings: []
  - name: does not count those of another namespace
    state: *elsewhere
    object: *shop
    findings:
      - 'audit: namespace "shop" has no ResourceQuota, so one workload there can use up the whole cluster; add one that limits requests.cpu, requests.memory and pods'
      - 'audit: namespace "shop" has no NetworkPolicy, so every Pod in the cluster can reach its Pods; add one that denies ingress by default, and others for the traffic that it needs'
  - name: asks only for what is required
    options: { require: [ResourceQuota] }
    state: [*elsewhere, *quota]
    object: *shop
    findings: []
  - name: claims no absence of a kind that the state leaves out
    state: [*quota]
    object: *shop
    findings: []
  - name: is waived by an exception for the namespace
    policy: { exceptions: [{ rules: [namespace-baseline], namespaces: [shop], reason: Being closed }] }
    state: *elsewhere
    object: *shop
    findings: []
