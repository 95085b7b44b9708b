pdb: &pdb { apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: web } }
selector: &selector { matchLabels: { app: web } }
cases:
  - name: the default policy
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }
    findings:
      - 'audit: PodDisruptionBudget "web" blocks the eviction of unready Pods while too few Pods are ready, so a failing application can block drains; set unhealthyPodEvictionPolicy: AlwaysAllow'
  - name: AlwaysAllow
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow } }
    findings: []
  - name: the default, stated
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: IfHealthyBudget } }
    findings:
      - 'audit: PodDisruptionBudget "web" blocks the eviction of unready Pods while too few Pods are ready, so a failing application can block drains; set unhealthyPodEvictionPolicy: AlwaysAllow'
  - name: a stated default may be allowed
    options: { allowExplicit: true }
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: IfHealthyBudget } }
    findings: []
  - name: a budget that selects nothing blocks nothing
    object: { <<: *pdb, spec: { maxUnavailable: 1 } }
    findings: []
